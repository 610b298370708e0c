#include "exec/batch.h"

#include <stdlib.h>
#include <string.h>

uint32_t
batch_keep(struct batch *batch, uint32_t image, const void *bytes, size_t size)
{
	struct detail detail = {image, size};
	size_t offset = batch->details.count;
	size_t end = offset + sizeof(detail) + size;

	VECTOR_RESERVE(&batch->details, end);
	memcpy(batch->details.items + offset, &detail, sizeof(detail));
	memcpy(batch->details.items + offset + sizeof(detail), bytes, size);
	batch->details.count = end;
	return offset;
}

void
batch_empty(struct batch *batch)
{
	batch->events.count = 0;
	batch->details.count = 0;
}

void
batch_clear(struct batch *batch)
{
	VECTOR_CLEAR(&batch->events);
	VECTOR_CLEAR(&batch->ids);
	VECTOR_CLEAR(&batch->details);
}
