#include "analysis/heap/first_uses.h"

#include <string.h>

#include "analysis/heap/usage.h"
#include "libc_table.h"
#include "state/extent.h"

enum { SEEN_LINES = 1 << 12 };

struct seen_line {
	uint64_t number;
	uint64_t bits[2]; /* By MT_LOAD and MT_STORE. */
};

enum callee { CALLEE_NEW, CALLEE_DESCRIBED, CALLEE_OPAQUE };

struct seen {
	struct seen_line lines[SEEN_LINES];
	const struct mt_program *program;
	uint8_t *callees; /* An enum callee for each site. */
};

void *
first_uses_new(const struct mt_program *program)
{
	struct seen *seen = g_new0(struct seen, 1);

	seen->program = program;
	seen->callees = g_malloc0(site_capacity(program));
	return seen;
}

void
first_uses_merge(struct analysis *analysis, void *part)
{
	struct seen *seen = part;

	(void)analysis;
	memset(seen->lines, 0, sizeof(seen->lines));
}

void
first_uses_end_part(struct analysis *analysis, void *part)
{
	(void)analysis;
	g_free(((struct seen *)part)->callees);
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

/* A call through a pointer is left out, since it is most often of free(). */
static bool
is_opaque_call(struct seen *seen, uint32_t site)
{
	if (seen->callees[site] == CALLEE_NEW) {
		const struct mt_site *call = seen->program->sites[site];
		bool is_opaque = (call->effects & MT_HANDS_POINTERS) &&
		    *call->name != '\0' &&
		    (libc_effects(call->name) & LIBC_OPAQUE);

		seen->callees[site] =
		    is_opaque ? CALLEE_OPAQUE : CALLEE_DESCRIBED;
	}
	return seen->callees[site] == CALLEE_OPAQUE;
}

static bool
is_needed(struct seen *seen, const struct mt_event *event)
{
	if (event->kind == MT_ALLOC)
		forget_block(seen, event);
	if (event->kind == MT_EXTERNAL)
		return is_opaque_call(seen, event->site);
	return event->kind == MT_ALLOC || event->kind == MT_FREE ||
	    event->kind == MT_REGION;
}

void
first_uses_scan(void *part, const struct span *span, uint64_t *picks)
{
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (is_access(event) ? !is_repeat(part, event) :
				       is_needed(part, event))
			pick_event(picks, i);
	}
}
