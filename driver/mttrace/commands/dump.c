/* mttrace dump: every event. */
#include "base/output_file.h"
#include "cli/argument.h"
#include "cli/command.h"
#include "output/event_lines.h"
#include "output/event_records.h"

static struct {
	const char *kinds, *address, *head, *tail, *source;
} given;

/* Which events to show, besides what the session's filters say. */
struct choice {
	unsigned kinds;
	bool by_address;
	struct address_range range;
	uint64_t skipped, end; /* Among those that match. */
	uint64_t tail;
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

/* Counting first is far quicker than describing events only to drop them. */
static void
skip_to_tail(struct session *session, struct choice *choice)
{
	uint64_t count = 0;
	struct span span;

	session_start(session, choice->kinds);
	while (count < choice->end && session_next(session, &span))
		for (size_t i = 0; i < span.count; i++)
			count += matches(choice, &span, &span.events[i]);
	count = MIN(count, choice->end);
	choice->skipped = count - MIN(count, choice->tail);
}

/* Each of these two returns how many events matched. */
static uint64_t
print_lines(struct session *session, const struct choice *choice, GString *out)
{
	struct event_lines *lines =
	    event_lines_new(session, choice->kinds, given.source != NULL, out);
	uint64_t count = 0;
	struct span span;

	session_start(session, choice->kinds | EVENT_LINES_WANTS);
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
	struct event_records *records = event_records_new(
	    session->program, session->request->format == FORMAT_JSONL, out);
	uint64_t count = 0;
	struct span span;

	session_start(session, choice->kinds);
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
	struct session *session = session_open(request);
	GString *out;
	uint64_t count;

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
	    {0}},
    .formats = FORMAT_TEXT | FORMAT_JSONL | FORMAT_CSV,
    .run = run_dump,
};
