#include "exec/batch.h"

#include <stdlib.h>
#include <string.h>

uint32_t
parcel_keep(
    struct parcel *parcel, uint32_t image, const void *bytes, size_t size)
{
	struct detail detail = {image, size};
	size_t offset = parcel->details.count;
	size_t end = offset + sizeof(detail) + size;

	VECTOR_RESERVE(&parcel->details, end);
	memcpy(parcel->details.items + offset, &detail, sizeof(detail));
	memcpy(parcel->details.items + offset + sizeof(detail), bytes, size);
	parcel->details.count = end;
	return offset;
}

void
parcel_empty(struct parcel *parcel)
{
	parcel->events.count = 0;
	parcel->details.count = 0;
}

void
parcel_clear(struct parcel *parcel)
{
	VECTOR_CLEAR(&parcel->events);
	VECTOR_CLEAR(&parcel->details);
}
