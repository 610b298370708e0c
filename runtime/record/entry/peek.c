/*
 * Reads memory that may not be there. Asking the kernel takes hundreds of times
 * as long as the read, so the pages that were readable are remembered. That is
 * safe only while no other thread exists to unmap them.
 */
#include <string.h>

#include "abi.h"
#include "base/host.h"
#include "base/sys.h"
#include "state/thread.h"

enum { REMEMBERED_PAGES = 4096 };

static struct readable {
	uintptr_t page;
	uint64_t generation; /* Only the present one counts. */
} readable[REMEMBERED_PAGES];

static volatile uint64_t generation = 1;
static volatile bool has_remembered;

EXPORT void
__mtcc_peek(uint8_t *to, const void *from, size_t size)
{
	to[0] = sys_peek(to + 1, from, size);
	if (!to[0])
		memset(to + 1, 0, size);
}

EXPORT void
__mtcc_peek_afresh(void)
{
	if (has_remembered) {
		generation++;
		has_remembered = false;
	}
}

static void
peek_and_remember(
    uint8_t *to, const void *from, size_t size, struct readable *entry)
{
	struct readable found = {(uintptr_t)from / PAGE_MIN, generation};

	__mtcc_peek(to, from, size);
	if (to[0] && size > 0 && host_has_one_thread() && !thread_has_clone()) {
		has_remembered = true;
		*entry = found;
	}
}

EXPORT void
__mtcc_peek_cached(uint8_t *to, const void *from, size_t size)
{
	uintptr_t page = (uintptr_t)from / PAGE_MIN;
	struct readable *entry = &readable[page % REMEMBERED_PAGES];

	if (entry->page != page || entry->generation != generation ||
	    (uintptr_t)from % PAGE_MIN + size > PAGE_MIN) {
		peek_and_remember(to, from, size, entry);
		return;
	}
	to[0] = true;
	if (size % sizeof(uint64_t) == 0)
		for (size_t at = 0; at < size; at += sizeof(uint64_t))
			__builtin_memcpy(to + 1 + at, (const char *)from + at,
			    sizeof(uint64_t));
	else
		for (size_t at = 0; at < size; at++)
			to[1 + at] = ((const volatile uint8_t *)from)[at];
}
