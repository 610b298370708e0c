#include "analysis/heap/handed.h"

#include <sys/param.h>

void
handed_add(struct handed *handed, const struct mt_site *site, uint64_t pointer)
{
	if (handed->call != site->position)
		handed->count = 0;
	handed->call = site->position;
	handed->pointers[handed->count++ % HANDED_MAX] = pointer;
}

bool
handed_mark(
    struct handed *handed, const struct mt_site *call, struct blocks *blocks)
{
	size_t count =
	    handed->call == call->position ? MIN(handed->count, HANDED_MAX) : 0;

	handed->count = 0;
	if (!(call->effects & MT_LOGS_POINTERS))
		return false;
	while (count-- > 0) {
		struct range *block =
		    blocks_find(blocks, handed->pointers[count]);

		if (block != NULL)
			block->is_handed = true;
	}
	return true;
}
