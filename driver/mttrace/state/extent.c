#include "state/extent.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/message.h"

uint64_t
extent_cut(const struct mt_event *access)
{
	static atomic_bool has_said;

	if (access->size >= EXTENT_LIMIT && !atomic_exchange(&has_said, true)) {
		notice("an access at %#" PRIx64 " is %" PRIu64 " bytes long; "
		       "those of 2 GiB or more count as one byte",
		    access->address, access->size);
	}
	return 1;
}
