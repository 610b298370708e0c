#include "output/event_lines.h"

#include "base/short_name.h"
#include "base/text.h"
#include "input/source_text.h"
#include "output/event_phrase.h"

/* Wider cells push their own line to the right. */
#define MAX_PLACE_WIDTH 24
#define MAX_FUNCTION_WIDTH 24
#define GUTTER 2
#define INDENT 2
#define MAX_INDENT 16

/* What the slots of a frame hold here. */
enum { SLOT_DEPTH, SLOT_ENTERED };

struct event_lines {
	const struct session *session;
	GString *out;
	bool indents, shows_source, shows_names;
	size_t place_width, function_width, thread_width;
	GString **margins; /* By site: its place and function, padded. */
	struct state *state;
	struct event_phrases *phrases;
	struct span span;
	struct stack *stack;
	const struct mt_process *process; /* That the last heading named. */
	const char *source;		  /* The line last shown. */
};

static void
append_place(GString *out, const struct mt_position *at)
{
	const char *slash = strrchr(at->file, '/');

	if (*at->file != '\0')
		text_place(out,
		    &(struct mt_position){
			.file = slash != NULL ? slash + 1 : at->file,
			.line = at->line});
}

/* A name that is still too long keeps its end, which says most. */
static void
append_function(GString *out, const char *name)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *start;

	name_function(text, name, MAX_FUNCTION_WIDTH);
	start = text->str;
	if (g_utf8_strlen(start, -1) > MAX_FUNCTION_WIDTH) {
		text_literal(out, "..");
		start = g_utf8_offset_to_pointer(
		    start + text->len, -(MAX_FUNCTION_WIDTH - 2));
	}
	g_string_append(out, start);
}

static void
measure_columns(struct event_lines *lines)
{
	const struct mt_program *program = lines->session->program;
	g_autoptr(GString) text = g_string_new(NULL);
	uint32_t threads = 0;

	for (size_t i = 0; i < program->site_count; i++) {
		const struct mt_position *at = program->sites[i]->position;

		if (!lines->session->site_passes[i])
			continue;
		if (lines->place_width < MAX_PLACE_WIDTH) {
			append_place(g_string_truncate(text, 0), at);
			lines->place_width = MAX(lines->place_width, text->len);
		}
		lines->function_width = MAX(lines->function_width,
		    strnlen(at->function, MAX_FUNCTION_WIDTH));
	}
	lines->place_width = MIN(lines->place_width, MAX_PLACE_WIDTH);
	for (size_t i = 0; i < program->process_count; i++)
		threads = MAX(threads, program->processes[i]->threads);
	g_string_printf(text, "T%u", threads);
	lines->thread_width = threads > 1 ? text->len + GUTTER : 0;
}

struct event_lines *
event_lines_new(const struct session *session, unsigned kinds, bool source,
    bool names, GString *out)
{
	struct event_lines *lines = g_new(struct event_lines, 1);

	*lines = (struct event_lines){.session = session,
	    .out = out,
	    .indents = kinds & (MT_WANT(MT_ENTER) | MT_WANT(MT_LEAVE)),
	    .shows_source = source,
	    .shows_names = names,
	    .margins = g_new0(GString *, session->program->site_count),
	    .state = state_new(session->program, STATE_OBJECTS)};
	lines->phrases = event_phrases_new(lines->state);
	measure_columns(lines);
	return lines;
}

void
event_lines_free(struct event_lines *lines)
{
	for (size_t i = 0; i < lines->session->program->site_count; i++)
		if (lines->margins[i] != NULL)
			g_string_free(lines->margins[i], true);
	g_free(lines->margins);
	state_free(lines->state);
	event_phrases_free(lines->phrases);
	g_free(lines);
}

void
event_lines_begin(struct event_lines *lines, const struct span *span)
{
	lines->span = *span;
	state_begin(lines->state, span->batch);
	lines->stack = lines->state->stack;
	event_phrases_begin(lines->phrases, span->batch);
}

static void
pad_to(GString *text, size_t width)
{
	text_spaces(text, (ptrdiff_t)width - (ptrdiff_t)text_width(text->str));
}

static const GString *
margin_of(struct event_lines *lines, uint32_t site)
{
	const struct mt_position *at;
	GString *margin = lines->margins[site];

	if (margin != NULL)
		return margin;
	at = lines->session->program->sites[site]->position;
	margin = g_string_new(NULL);
	append_place(margin, at);
	pad_to(margin, lines->place_width);
	text_spaces(margin, GUTTER);
	append_function(margin, at->function);
	pad_to(margin, lines->place_width + GUTTER + lines->function_width);
	text_spaces(margin, GUTTER);
	return lines->margins[site] = margin;
}

static void
show_heading(struct event_lines *lines)
{
	const struct mt_process *process = lines->span.batch->process;

	g_string_append_printf(lines->out,
	    "%s# process %u: ", lines->process != NULL ? "\n" : "",
	    process->pid);
	text_plain(lines->out, process->command);
	text_literal(lines->out, "\n");
	lines->process = process;
}

static void
show_margin(struct event_lines *lines, uint32_t site, size_t depth)
{
	const GString *margin = margin_of(lines, site);
	GString *out = lines->out;

	if (lines->thread_width != 0) {
		size_t end = out->len + lines->thread_width;

		text_literal(out, "T");
		text_decimal(out, lines->span.batch->thread);
		text_spaces(out, (ptrdiff_t)(end - out->len));
	}
	text_append(out, margin->str, margin->len);
	text_spaces(out, INDENT * MIN(depth, MAX_INDENT));
	if (depth > MAX_INDENT) {
		text_literal(out, "[");
		text_decimal(out, depth);
		text_literal(out, "] ");
	}
}

static void
show_source(struct event_lines *lines, uint32_t site, size_t depth)
{
	const char *source =
	    source_line(lines->session->program->sites[site]->position);

	if (source != lines->source && *source != '\0') {
		show_margin(lines, site, depth);
		g_string_append_printf(lines->out, "// %s\n", source);
	}
	lines->source = source;
}

static void
show_name(struct event_lines *lines, const struct mt_event *event)
{
	const struct mt_batch *batch = lines->span.batch;
	char name[MT_NAME_SIZE];

	g_string_append_printf(lines->out, "  [%s]",
	    mt_event_name(batch->process, mt_event_id(batch, event), name));
}

static size_t
depth_below(const struct stack *stack, size_t frames)
{
	return frames == 0 ? 0 : stack->frames[frames - 1].slot[SLOT_DEPTH];
}

/* Returns the event's depth, and for an exit how long the call took, or 0. */
static size_t
follow_stack(
    struct event_lines *lines, const struct mt_event *event, uint64_t *took)
{
	struct stack *stack = lines->stack;
	size_t before = stack->depth, depth;
	struct frame *frame;
	uint64_t time;

	state_before(lines->state, event);
	if ((MT_WANT(event->kind) & MT_WANT_STACK) == 0 || stack->depth == 0)
		return depth_below(stack, before);
	frame = &stack->frames[stack->depth - 1];
	depth = depth_below(stack, stack->depth - 1);
	time = event->flags & MT_HAS_TIME ? event->time : 0;
	if (stack->depth > before) {
		const struct mt_function *function =
		    lines->session->program->sites[event->site]->owner;

		frame->slot[SLOT_ENTERED] = time;
		frame->slot[SLOT_DEPTH] = depth +
		    (lines->indents &&
			lines->session->site_passes[event->site] &&
			function != NULL && function->kinds & MT_TRACE_CALL);
	} else if (frame->slot[SLOT_ENTERED] != 0 &&
	    time > frame->slot[SLOT_ENTERED]) {
		*took = time - frame->slot[SLOT_ENTERED];
	}
	return depth;
}

void
event_lines_add(
    struct event_lines *lines, const struct mt_event *event, bool shown)
{
	uint64_t took = 0;
	size_t depth = follow_stack(lines, event, &took);

	if (shown) {
		if (lines->span.batch->process != lines->process)
			show_heading(lines);
		if (lines->shows_source)
			show_source(lines, event->site, depth);
		show_margin(lines, event->site, depth);
		event_phrases_append(lines->phrases, event, lines->out);
		if (took != 0) {
			text_literal(lines->out, ", after ");
			text_duration(lines->out, took);
		}
		if (lines->shows_names)
			show_name(lines, event);
		text_literal(lines->out, "\n");
	}
	state_after(lines->state, event);
}
