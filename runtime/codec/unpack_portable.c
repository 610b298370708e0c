/* The unpacker, compiled for any processor. */
#include "row_portable.h"

#include "copy_rows.h"

bool
rows_unpack_portable(const struct chunk *chunk, const uint8_t *body,
    uint8_t *log, uint8_t *scratch)
{
	return rows_unpack(chunk, body, log, scratch);
}
