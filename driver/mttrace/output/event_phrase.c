#include "output/event_phrase.h"

#include "base/short_name.h"
#include "base/text.h"
#include "input/site_groups.h"
#include "state/object_map.h"

#define KIND_WIDTH 7
#define SIZE_COLUMNS 3

struct event_phrases {
	const struct mt_program *program;
	const struct mt_batch *batch;
	struct object_map *objects;
	GString **fixed; /* By site: the words that all its events share. */
};

struct event_phrases *
event_phrases_new(const struct state *state)
{
	const struct mt_program *program = state->program;
	struct event_phrases *phrases = g_new0(struct event_phrases, 1);

	phrases->program = program;
	phrases->objects = state->objects;
	phrases->fixed = g_new0(GString *, program->site_count);
	return phrases;
}

void
event_phrases_free(struct event_phrases *phrases)
{
	for (size_t i = 0; i < phrases->program->site_count; i++)
		if (phrases->fixed[i] != NULL)
			g_string_free(phrases->fixed[i], true);
	g_free(phrases->fixed);
	g_free(phrases);
}

void
event_phrases_begin(struct event_phrases *phrases, const struct mt_batch *batch)
{
	phrases->batch = batch;
}

static void
append_edge(GString *out, const struct mt_site *site)
{
	const struct mt_edge *edge = site->edge;

	name_block(out, edge->from->name);
	text_literal(out, " -> ");
	name_block(out, edge->to->name);
	if (*edge->label != '\0') {
		text_literal(out, " (");
		text_plain(out, edge->label);
		text_literal(out, ")");
	}
	if (edge->to->position->line != 0) {
		text_literal(out, ", to ");
		text_destination(out, site);
	}
}

static void
append_fixed(struct event_phrases *phrases, uint32_t index, GString *out)
{
	const struct mt_site *site = phrases->program->sites[index];
	GString *fixed = phrases->fixed[index];

	if (fixed == NULL) {
		fixed = phrases->fixed[index] = g_string_new(NULL);
		if (site->kind == MT_OP)
			text_plain(fixed, site->text + strspn(site->text, " "));
		else if (site->kind == MT_BRANCH && site->edge != NULL)
			append_edge(fixed, site);
		else if (site->owner != NULL)
			name_function(fixed, site->owner->position->function,
			    MAX_NAME_WIDTH);
	}
	text_append(out, fixed->str, fixed->len);
}

static void
append_entry(
    struct event_phrases *phrases, const struct mt_event *event, GString *out)
{
	const struct mt_site *site = phrases->program->sites[event->site];
	g_autoptr(GString) arguments = NULL;

	if ((event->flags & MT_HAS_DATA) == 0) {
		append_fixed(phrases, event->site, out);
		return;
	}
	arguments = g_string_new(NULL);
	text_arguments(arguments, phrases->batch, event);
	name_call(out, site->position->function, arguments->str);
}

static void
append_result(
    struct event_phrases *phrases, const struct mt_event *event, GString *out)
{
	struct mt_value value;

	if (mt_result(phrases->batch, event, &value)) {
		text_literal(out, " = ");
		text_value(out, &value);
	}
}

/* For example "total", "table+64 (entry.key)" or "heap at a.c:7 +16". */
static void
append_target(
    struct event_phrases *phrases, const struct mt_event *event, GString *out)
{
	const char *name, *field;
	struct place place;

	object_map_find_access(phrases->objects, event, &place);
	field = object_map_field(
	    phrases->objects, &place, event->size, event->site);
	if (place.object->kind == OBJECT_UNKNOWN) {
		if (field != NULL) {
			text_literal(out, "  ");
			text_plain(out, field);
		}
		return;
	}
	name = place.variable != NULL && *place.variable->name != '\0' ?
	    place.variable->name :
	    object_brief(place.object);
	text_literal(out, "  ");
	text_plain(out, name);
	if (place.offset != 0) {
		if (place.object->kind == OBJECT_HEAP)
			text_literal(out, " ");
		text_literal(out, "+");
		text_decimal(out, place.offset);
	}
	if (field != NULL && *field != '.' && strchr(field, '.') != NULL &&
	    strcmp(field, name) != 0) {
		text_literal(out, " (");
		text_plain(out, field);
		text_literal(out, ")");
	}
}

static void
append_extent(GString *out, const struct mt_event *event)
{
	text_hex(out, event->address);
	text_spaces(out, event->size < 10 ? SIZE_COLUMNS : SIZE_COLUMNS - 1);
	text_decimal(out, event->size);
	text_literal(out, " B");
}

static void
append_access(
    struct event_phrases *phrases, const struct mt_event *event, GString *out)
{
	uint64_t pc = mt_pc(phrases->batch, event);

	append_extent(out, event);
	append_target(phrases, event, out);
	append_result(phrases, event, out);
	if (pc != 0) {
		text_literal(out, ", pc ");
		text_hex(out, pc);
	}
	if (event->flags & MT_ATOMIC)
		text_literal(out, ", atomic");
	if (event->flags & MT_FAULTED)
		text_literal(out, ", faulted");
	else if (event->flags & MT_UNCERTAIN)
		text_literal(out, ", uncertain");
}

static void
append_operation(
    struct event_phrases *phrases, const struct mt_event *event, GString *out)
{
	struct mt_value value;

	append_fixed(phrases, event->site, out);
	if (!mt_operand(phrases->batch, event, 0, &value)) {
		if (mt_result(phrases->batch, event, &value)) {
			text_literal(out, "  ; ");
			text_value(out, &value);
		}
		return;
	}
	text_literal(out, "  ; (");
	for (size_t n = 0; mt_operand(phrases->batch, event, n, &value); n++) {
		if (n != 0)
			text_literal(out, ", ");
		text_value(out, &value);
		if (mt_pointee(phrases->batch, event, n, &value)) {
			text_literal(out, " -> ");
			text_value(out, &value);
		}
	}
	text_literal(out, ")");
	append_result(phrases, event, out);
}

static void
append_sync(
    struct event_phrases *phrases, const struct mt_event *event, GString *out)
{
	enum mt_order order = phrases->program->sites[event->site]->order;
	struct mt_event word = *event;

	g_string_append(out, mt_sync_name(event->code));
	if (order != MT_NOT_ATOMIC)
		g_string_append_printf(out, " %s", mt_order_name(order));
	if (event->address == 0)
		return;
	text_literal(out, " ");
	text_hex(out, event->address);
	word.size = 1;
	append_target(phrases, &word, out);
}

static void
append_callee(const struct mt_site *call, GString *out)
{
	text_literal(out, " ");
	if (*call->name != '\0')
		name_function(out, site_callee(call), MAX_NAME_WIDTH);
	else
		text_literal(out, "(through a pointer)");
}

static void
append_signal(GString *out, const struct mt_event *event)
{
	g_string_append_printf(
	    out, "%u (%s)", event->code, strsignal(event->code));
	if (event->flags & MT_HAS_ADDRESS) {
		text_literal(out, " at ");
		text_hex(out, event->address);
	}
}

void
event_phrases_append(
    struct event_phrases *phrases, const struct mt_event *event, GString *out)
{
	const char *kind = mt_kind_name(event->kind);
	size_t length = strlen(kind);

	text_append(out, kind, length);
	text_spaces(out, KIND_WIDTH - (ptrdiff_t)length);
	switch (event->kind) {
	case MT_LOAD:
	case MT_STORE:
		append_access(phrases, event, out);
		break;
	case MT_BRANCH:
		append_fixed(phrases, event->site, out);
		break;
	case MT_ENTER:
		append_entry(phrases, event, out);
		break;
	case MT_LEAVE:
		append_fixed(phrases, event->site, out);
		append_result(phrases, event, out);
		if (event->code != MT_RETURN)
			g_string_append_printf(
			    out, ", by %s", mt_how_name(event->code));
		break;
	case MT_ALLOC:
		append_extent(out, event);
		break;
	case MT_FREE:
		text_hex(out, event->address);
		break;
	case MT_OP:
		append_operation(phrases, event, out);
		break;
	case MT_SELECT:
		text_hex(out, event->address);
		break;
	case MT_SYNC:
		append_sync(phrases, event, out);
		break;
	case MT_EXTERNAL:
		append_callee(phrases->program->sites[event->site], out);
		break;
	case MT_SIGNAL:
		append_signal(out, event);
		break;
	case MT_MARK:
		text_plain(out, mt_label(phrases->batch, event));
		break;
	default:
		g_string_append_printf(out, "%s: events are missing here",
		    mt_why_name(event->code));
	}
}
