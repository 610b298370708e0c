/* Keeps the table of heap blocks, while that is wanted. See abi.h. */
#ifndef RECORD_BLOCKS_H
#define RECORD_BLOCKS_H

#include "state/control_page.h"

/* `site` is NULL if it is not known. */
static inline void
blocks_remember(const void *address, size_t size, struct abi_block_site *site,
    bool is_logged)
{
	if (control_page->switches.remembers_blocks)
		__mtcc_remember(address, size, site, is_logged);
}

static inline void
blocks_forget(const void *address, bool is_logged)
{
	if (control_page->switches.remembers_blocks)
		__mtcc_forget(address, is_logged);
}

#endif
