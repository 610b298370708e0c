/* mttrace dump: every event. */
#include "base/output_file.h"
#include "cli/argument.h"
#include "cli/command.h"
#include "output/event_lines.h"
#include "output/event_records.h"

/* In bytes of log. */
#define FIRST_STEP_BACK (4 << 10)
#define MAX_STEP_BACK (64 << 20)

static struct {
	const char *kinds, *address, *head, *tail, *source, *names;
} given;

/* Which events to show, besides what the session's filters say. */
struct choice {
	unsigned kinds;
	bool by_address;
	struct address_range range;
	uint64_t skipped, end; /* Among those that match. */
	uint64_t tail;
	struct mt_moment from, to; /* Where to read. */
};

static struct choice
choice_from_options(void)
{
	struct choice choice = {
	    .kinds = NAMED_KINDS, .end = UINT64_MAX, .tail = UINT64_MAX};

	if (given.kinds != NULL)
		choice.kinds = argument_kinds("kind", given.kinds);
	if (given.address != NULL) {
		choice.by_address = true;
		choice.range = argument_range("address", given.address);
		choice.kinds &= MT_WANT_ACCESSES | MT_WANT(MT_ALLOC) |
		    MT_WANT(MT_FREE) | MT_WANT(MT_SIGNAL) | MT_WANT(MT_SYNC);
	}
	if (given.head != NULL)
		choice.end = argument_number("head", given.head, 0, UINT64_MAX);
	if (given.tail != NULL)
		choice.tail =
		    argument_number("tail", given.tail, 0, UINT64_MAX);
	return choice;
}

static bool
touches(const struct mt_event *event, struct address_range range)
{
	bool sized = event->kind != MT_FREE && event->kind != MT_SYNC &&
	    event->kind != MT_SIGNAL;

	if (event->kind == MT_SIGNAL && (event->flags & MT_HAS_ADDRESS) == 0)
		return false;
	if (event->address >= range.first)
		return event->address <= range.last;
	return sized && event->size > range.first - event->address;
}

static inline bool
matches(const struct choice *choice, const struct span *span,
    const struct mt_event *event)
{
	return span->passes[event->site] &&
	    (choice->kinds & MT_WANT(event->kind)) != 0 &&
	    (!choice->by_address || touches(event, choice->range));
}

static uint64_t
count_matches(struct session *session, const struct choice *choice,
    struct mt_moment from, struct mt_moment to)
{
	uint64_t count = 0;
	struct span span;

	session_start_between(session, choice->kinds, from, to);
	while (count < choice->end && session_next(session, &span))
		for (size_t i = 0; i < span.count; i++)
			count += matches(choice, &span, &span.events[i]);
	return MIN(count, choice->end);
}

/*
 * Counts back from the end, in steps that double, until there are enough. With
 * --head or --between, what matches depends on all that came before.
 */
static void
skip_to_tail(struct session *session, struct choice *choice)
{
	bool needs_start =
	    given.head != NULL || session->request->first_mark != NULL;
	struct mt_moment start = choice->from, to = choice->to;
	uint64_t count = 0;

	for (int64_t step = FIRST_STEP_BACK;
	    count < MAX(choice->tail, 1) && mt_compare(&to, &start) > 0;
	    step = MIN(2 * step, MAX_STEP_BACK)) {
		choice->from =
		    needs_start ? start : session_cut(session, to, -step);
		count += count_matches(session, choice, choice->from, to);
		to = choice->from;
	}
	choice->skipped = count - MIN(count, choice->tail);
}

/* Each of these two returns how many events matched. */
static uint64_t
print_lines(struct session *session, const struct choice *choice, GString *out)
{
	struct event_lines *lines = event_lines_new(session, choice->kinds,
	    given.source != NULL, given.names != NULL, out);
	uint64_t count = 0;
	struct span span;

	session_start_between(session,
	    choice->kinds | EVENT_LINES_WANTS | MT_WANT_IDS, choice->from,
	    choice->to);
	while (count < choice->end && session_next(session, &span)) {
		event_lines_begin(lines, &span);
		for (size_t i = 0; i < span.count && count < choice->end; i++) {
			const struct mt_event *event = &span.events[i];
			bool shown = matches(choice, &span, event) &&
			    ++count > choice->skipped;

			if (shown || MT_WANT(event->kind) & EVENT_LINES_WANTS) {
				event_lines_add(lines, event, shown);
				output_stream(out);
			}
		}
	}
	event_lines_free(lines);
	return count;
}

static uint64_t
print_records(
    struct session *session, const struct choice *choice, GString *out)
{
	struct event_records *records = event_records_new(session->program,
	    session->request->format == FORMAT_JSONL ? SYNTAX_JSON : SYNTAX_CSV,
	    out);
	uint64_t count = 0;
	struct span span;

	session_start_between(
	    session, choice->kinds | MT_WANT_IDS, choice->from, choice->to);
	while (count < choice->end && session_next(session, &span)) {
		for (size_t i = 0; i < span.count && count < choice->end; i++) {
			const struct mt_event *event = &span.events[i];

			if (matches(choice, &span, event) &&
			    ++count > choice->skipped) {
				event_records_add(records, span.batch, event);
				output_stream(out);
			}
		}
	}
	event_records_free(records);
	return count;
}

static int
run_dump(const struct request *request)
{
	struct choice choice = choice_from_options();
	/* Text has columns, which are measured on the whole program. */
	struct session *session =
	    given.tail == NULL && request->format != FORMAT_TEXT ?
	    session_open_for_one_pass(request) :
	    session_open(request);
	GString *out;
	uint64_t count;

	if (given.kinds == NULL)
		choice.kinds &= default_kinds(session->program);
	session_bounds(session, &choice.from, &choice.to);
	if (given.tail != NULL)
		skip_to_tail(session, &choice);
	out = output_stream_begin();
	count = request->format == FORMAT_TEXT ?
	    print_lines(session, &choice, out) :
	    print_records(session, &choice, out);
	output_stream_end(out);
	if (count == 0 && choice.end != 0)
		session_explain_empty(session,
		    choice.by_address ? "events at that address" :
					"such events",
		    trace_kinds_for(choice.kinds));
	session_close(session);
	return 0;
}

const struct command dump_command = {
    .name = "dump",
    .summary = "Every event, in order.",
    .options =
	(const struct command_option[]){
	    {"kind", "LIST", "only these kinds, such as load,store or mark",
		&given.kinds},
	    {"address", "A[-B]", "only what touches these addresses",
		&given.address},
	    {"head", "N", "only the first N events", &given.head},
	    {"tail", "N", "only the last N events", &given.tail},
	    {"source", NULL, "show source lines too, in text", &given.source},
	    {"names", NULL, "show each event's name too, in text",
		&given.names},
	    {0}},
    .formats = FORMAT_TEXT | FORMAT_JSONL | FORMAT_CSV,
    .run = run_dump,
};
