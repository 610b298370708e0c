#include "analysis/history/known_bytes.h"

#include <glib.h>

#include "state/extent.h"

void
shadow_reset(struct shadow *shadow, struct address_range range)
{
	shadow_clear(shadow);
	shadow->range = range;
	if (range.last - range.first < SHADOW_LIMIT)
		shadow->cells = g_new0(uint16_t, range.last - range.first + 1);
}

void
shadow_clear(struct shadow *shadow)
{
	g_clear_pointer(&shadow->cells, g_free);
}

static bool
has_bytes(const struct mt_batch *batch, const struct mt_event *event,
    struct mt_value *value)
{
	return is_access(event) && !(event->flags & MT_UNCERTAIN) &&
	    mt_result(batch, event, value) && value->size == event->size;
}

bool
shadow_apply(struct shadow *shadow, const struct mt_batch *batch,
    const struct mt_event *event)
{
	uint64_t first = MAX(event->address, shadow->range.first);
	uint64_t last = MIN(range_of(event).last, shadow->range.last);
	struct mt_value value;
	bool known = has_bytes(batch, event, &value), changed = false;

	if (shadow->cells == NULL || (!known && event->kind == MT_LOAD))
		return false;
	for (uint64_t i = 0; i <= last - first; i++) {
		uint16_t *cell =
		    &shadow->cells[first - shadow->range.first + i];
		uint16_t now =
		    known ? value.bytes[first - event->address + i] + 1 : 0;

		/* Leaving unknown cells unwritten keeps their pages free. */
		if (*cell != now) {
			changed |= *cell != 0;
			*cell = now;
		}
	}
	return changed && event->kind == MT_LOAD;
}
