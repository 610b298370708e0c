#include "analysis/heap/first_uses.h"

#include <string.h>

#include "analysis/heap/usage.h"
#include "state/extent.h"

enum { SEEN_LINES = 1 << 12 };

#define PICKED_KINDS (MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE) | MT_WANT(MT_REGION))

struct seen_line {
	uint64_t number;
	uint64_t bits[2]; /* By MT_LOAD and MT_STORE. */
};

struct seen {
	struct seen_line lines[SEEN_LINES];
};

void *
first_uses_new_part(const struct analysis *analysis)
{
	(void)analysis;
	return g_new0(struct seen, 1);
}

void
first_uses_merge(struct analysis *analysis, void *part)
{
	(void)analysis;
	memset(part, 0, sizeof(struct seen));
}

void
first_uses_end_part(struct analysis *analysis, void *part)
{
	(void)analysis;
	g_free(part);
}

static inline bool
is_repeat(struct seen *seen, const struct mt_event *access)
{
	uint64_t number = access->address >> USAGE_SHIFT;
	struct seen_line *line = &seen->lines[number % SEEN_LINES];

	if (!is_within_line(access, USAGE_SHIFT) || access->size == 0)
		return false;
	uint64_t bits = usage_bits(access->address, access->size);

	if (line->number != number)
		*line = (struct seen_line){.number = number};
	bits &= ~line->bits[access->kind];
	line->bits[access->kind] |= bits;
	return bits == 0;
}

static void
forget_block(struct seen *seen, const struct mt_event *event)
{
	uint64_t first = event->address >> USAGE_SHIFT;
	uint64_t count = MIN((event->size >> USAGE_SHIFT) + 2, SEEN_LINES);

	for (uint64_t n = 0; n < count; n++)
		memset(&seen->lines[(first + n) % SEEN_LINES], 0,
		    sizeof(*seen->lines));
}

void
first_uses_scan(void *part, const struct span *span, uint64_t *picks)
{
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (is_access(event) ?
			!is_repeat(part, event) :
			(MT_WANT(event->kind) & PICKED_KINDS) != 0)
			pick_event(picks, i);
		if (event->kind == MT_ALLOC)
			forget_block(part, event);
	}
}
