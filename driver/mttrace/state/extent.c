#include "state/extent.h"

#include <inttypes.h>

#include "base/message.h"

uint64_t
extent_cut(const struct mt_event *access)
{
	static bool has_said;

	if (!has_said && access->size >= EXTENT_LIMIT) {
		has_said = true;
		notice("an access at %#" PRIx64 " is %" PRIu64 " bytes long; "
		       "those of 2 GiB or more count as one byte",
		    access->address, access->size);
	}
	return 1;
}
