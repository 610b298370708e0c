#include "analysis/diff/steps.h"

/*
 * An optimiser may copy a pointer as an integer. Linux places programs, their
 * heaps and their libraries in this range, where few other integers fall.
 */
#define FIRST_MAPPED UINT64_C(0x550000000000)
#define END_OF_MAPPED UINT64_C(0x800000000000)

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
	if (kinds & MT_TRACE_OPERANDS)
		events |= MT_WANT(MT_OP);
	return events;
}

/* Lines are left out, so that editing a comment makes no difference. */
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
steps_new(
    struct session *session, const struct mt_program *other, unsigned kinds)
{
	const struct mt_program *program = session->program;
	struct steps *steps = g_new0(struct steps, 1);

	steps->wanted = events_of(kinds);
	steps->has_values = kinds & VALUE_KINDS;
	steps->known.pages = g_array_new(false, false, sizeof(uint64_t));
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
	g_array_unref(steps->known.pages);
	g_free(steps->site_keys);
	g_free(steps);
}

void
steps_rewind(struct steps *steps)
{
	cursor_rewind(steps->cursor, (struct mt_moment){.id = 0});
	locator_rewind(steps->locator, steps->known.pages);
	steps->known_left = steps->known.steps;
}

void
steps_skip_known(struct steps *steps)
{
	cursor_rewind(steps->cursor, steps->known.end);
	locator_rewind(steps->locator, steps->known.pages);
	steps->known_left = 0;
}

static bool
is_address(const struct mt_value *value, uint64_t lane)
{
	if (value->element_class == MT_POINTER)
		return lane >= PAGE_BYTES;
	return value->element_class != MT_FLOAT && lane >= FIRST_MAPPED &&
	    lane < END_OF_MAPPED;
}

uint64_t
value_key(const struct mt_value *value, locate_function *locate, void *context)
{
	uint64_t key = value->size;

	for (size_t at = 0; at < value->size; at += sizeof(uint64_t)) {
		uint64_t lane = 0;

		memcpy(&lane, value->bytes + at,
		    MIN(sizeof(lane), value->size - at));
		if (is_address(value, lane)) {
			struct location location = locate(context, lane);

			lane =
			    fingerprint_pair(location.anchor, location.offset);
		}
		key = fingerprint_pair(key, lane);
	}
	return key;
}

uint64_t
values_key(const struct mt_batch *batch, const struct mt_event *event,
    locate_function *locate, void *context)
{
	struct mt_value value;
	uint64_t key = 0;

	for (size_t n = 0; mt_operand(batch, event, n, &value); n++)
		key = fingerprint_pair(key, value_key(&value, locate, context));
	if (mt_result(batch, event, &value))
		key = fingerprint_pair(key, value_key(&value, locate, context));
	return key;
}

struct location
locate_exactly(void *locator, uint64_t address)
{
	return locator_find(locator, address);
}

bool
steps_next(struct steps *steps, struct step *step)
{
	struct cursor *cursor = steps->cursor;

	while (cursor_next(cursor)) {
		const struct mt_event *event = cursor->event;

		locator_follow(steps->locator);
		if (event->kind != MT_GAP &&
		    !(MT_WANT(event->kind) & steps->wanted &&
			cursor_passes(cursor)))
			continue;
		if (steps->known_left != 0) {
			steps->known_left--;
			*step = (struct step){0};
		} else {
			*step = step_of(steps, cursor->span.batch, event,
			    locate_exactly, steps->locator);
		}
		return true;
	}
	return false;
}
