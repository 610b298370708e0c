/* The packer, compiled for any processor. */
#include "row_portable.h"

#include "match_rows.h"

uint32_t
rows_pack_portable(struct rows_packer *packer, uint8_t *body,
    const uint8_t *log, uint32_t size)
{
	return rows_pack(packer, body, log, size);
}
