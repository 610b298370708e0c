#include "analysis/diff/steps.h"

#include "base/fingerprint.h"
#include "state/extent.h"

static unsigned
events_of(unsigned kinds)
{
	unsigned events = MT_WANT(MT_GAP) | MT_WANT(MT_SIGNAL);

	if (kinds & MT_TRACE_MEM)
		events |= MT_WANT_ACCESSES;
	if (kinds & MT_TRACE_BRANCH)
		events |= MT_WANT(MT_BRANCH);
	if (kinds & MT_TRACE_SELECT)
		events |= MT_WANT(MT_SELECT);
	if (kinds & MT_TRACE_CALL)
		events |= MT_WANT(MT_ENTER) | MT_WANT(MT_LEAVE);
	return events;
}

/* Lines are left out, so that editing a comment parts no runs. */
static uint64_t
site_key(const struct mt_site *site)
{
	uint64_t key;

	if (site->owner == NULL)
		return 0;
	key = fingerprint_function(site->owner);
	key = fingerprint_text(key, site->position->symbol);
	if (site->block != NULL)
		key = fingerprint_text(key, site->block->name);
	if (site->edge != NULL)
		key = fingerprint_text(key, site->edge->to->name);
	return key;
}

struct steps *
steps_new(struct session *session, const struct mt_program *other)
{
	const struct mt_program *program = session->program;
	struct steps *steps = g_new0(struct steps, 1);

	steps->wanted = events_of(program->kinds & other->kinds);
	steps->cursor = cursor_new(session, steps->wanted);
	steps->site_keys = g_new(uint64_t, program->site_count);
	for (size_t i = 0; i < program->site_count; i++)
		steps->site_keys[i] = site_key(program->sites[i]);
	steps->locator = locator_new(steps->cursor, steps->site_keys, other);
	return steps;
}

void
steps_free(struct steps *steps)
{
	locator_free(steps->locator);
	cursor_free(steps->cursor);
	g_free(steps->site_keys);
	g_free(steps);
}

void
steps_rewind(struct steps *steps)
{
	cursor_rewind(steps->cursor);
	locator_rewind(steps->locator);
}

static void
make_step(struct steps *steps, const struct mt_event *event, struct step *step)
{
	*step = (struct step){.action = event->kind};
	if (event->kind != MT_GAP)
		step->action += steps->site_keys[event->site];
	if (is_access(event)) {
		step->location = locator_find(steps->locator, event->address);
		step->amount = event->size;
	} else if (event->kind == MT_SELECT) {
		step->amount = event->address;
	} else if (event->kind != MT_BRANCH && event->kind != MT_ENTER) {
		step->amount = event->code;
	}
}

bool
steps_next(struct steps *steps, struct step *step)
{
	struct cursor *cursor = steps->cursor;

	while (cursor_next(cursor)) {
		const struct mt_event *event = cursor->event;

		locator_follow(steps->locator);
		if (event->kind == MT_GAP ||
		    (MT_WANT(event->kind) & steps->wanted &&
			cursor_passes(cursor))) {
			make_step(steps, event, step);
			return true;
		}
	}
	return false;
}
