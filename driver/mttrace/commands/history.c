/* mttrace history: who wrote here, what, and from which call stack? */
#include <limits.h>
#include <string.h>

#include "analysis/history/global_lookup.h"
#include "analysis/history/last_reads.h"
#include "analysis/history/watch_pass.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/argument.h"
#include "cli/command.h"
#include "output/history_story.h"
#include "state/extent.h"

#define MAX_CRASHES 5

/* Besides its stores, a history shows an allocation, a free and a read. */
#define OTHER_ENTRIES 8

static const char *address_option, *global_option, *at_option, *crash_option,
    *before_option;

struct question {
	struct session *session;
	struct history_listing *listing;
	struct inquiry *inquiry;
	const struct mt_moment *before; /* Or NULL. */
};

static void
tell_ranges(struct question *question, const char *name,
    const struct address_range *const *ranges)
{
	g_autoptr(GString) heading = g_string_new("History of ");
	g_autoptr(GPtrArray) watches = g_ptr_array_new();
	struct watch watch = {.ranges = ranges,
	    .before = question->before,
	    .tell = history_listing_add,
	    .listener = question->listing};

	text_plain(heading, name);
	g_string_append(heading, ", oldest first:");
	history_listing_begin(question->listing, heading->str);
	g_ptr_array_add(watches, &watch);
	watches_run(question->session, watches, NULL);
	history_listing_end(question->listing, NULL);
	watch_clear(&watch);
}

static void
tell_address(struct question *question, struct address_range range)
{
	size_t count = question->session->program->process_count;
	g_autofree const struct address_range **ranges =
	    g_new(const struct address_range *, count);

	for (size_t i = 0; i < count; i++)
		ranges[i] = &range;
	tell_ranges(question, address_option, ranges);
}

static void
tell_global(struct question *question)
{
	size_t count = question->session->program->process_count, most = 0;
	g_autofree const struct address_range **ranges =
	    g_new(const struct address_range *, count);
	g_autoptr(GPtrArray) found =
	    g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	for (size_t i = 0; i < count; i++) {
		GArray *named = globals_named(
		    question->session->program->processes[i], global_option);

		g_ptr_array_add(found, named);
		most = MAX(most, named->len);
	}
	if (most == 0)
		fail(
		    "--global=%s: the traced code that ran uses no such global%s; "
		    "'mttrace objects' lists them",
		    global_option,
		    strpbrk(global_option, ".[") ? " (its parts need -g)" : "");
	for (size_t n = 0; n < most; n++) {
		for (size_t i = 0; i < count; i++) {
			const GArray *named = found->pdata[i];

			ranges[i] = n < named->len ?
			    &g_array_index(named, struct address_range, n) :
			    NULL;
		}
		tell_ranges(question, global_option, ranges);
	}
}

static void
ask_of_line(struct question *question, const char *file, unsigned line)
{
	g_autofree bool *sites =
	    line_load_sites(question->session->program, file, line);

	if (sites == NULL)
		fail(
		    "--at=%s: no traced load is on that line; 'mttrace annotate' shows where they are",
		    at_option);
	g_autoptr(GArray) reads = last_reads(question->session,
	    question->inquiry->looker, sites, question->before);

	inquiry_add_reads(question->inquiry, reads);
}

static void
ask_of_event(struct question *question)
{
	g_autoptr(GArray) reads =
	    g_array_new(false, false, sizeof(struct snapshot));
	struct snapshot access;

	if (!looker_event_at(
		question->inquiry->looker, *question->before, &access) ||
	    !is_access(&access.event))
		fail(
		    "--before=%s: that event is not a load or a store; choose the bytes with --address, --global or --at",
		    before_option);
	g_array_append_val(reads, access);
	inquiry_add_reads(question->inquiry, reads);
}

static void
ask_of_crashes(struct question *question)
{
	const struct mt_program *program = question->session->program;
	size_t crashes = 0;

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		if (process->signal != 0 &&
		    (crashes++ >= MAX_CRASHES ||
			!inquiry_add_crash(question->inquiry, process)))
			notice("passing over the crash in %s", process->path);
	}
	if (crashes == 0)
		notice("no crash: no process was seen to die of a signal; "
		       "--at=FILE:LINE starts from a wrong value");
}

static char *
split_place(const char *place, unsigned *line)
{
	const char *colon = strrchr(place, ':');

	if (colon == NULL || colon == place)
		fail("--at=%s: expected FILE:LINE", place);
	*line = argument_number("at", colon + 1, 1, UINT_MAX);
	return g_strndup(place, colon - place);
}

static void
check_options(const struct request *request)
{
	int count = (address_option != NULL) + (global_option != NULL) +
	    (at_option != NULL) + (crash_option != NULL);

	if (count > 1 || (count == 0 && before_option == NULL))
		fail(
		    "history needs exactly one of --address, --global, --at and --crash, or else --before");
	if (before_option != NULL && crash_option != NULL)
		fail(
		    "--crash has its own moment, so it cannot go with --before");
	if (before_option != NULL && request->program != NULL)
		fail(
		    "--before names an event of an existing trace; keep one with 'mttrace record'");
}

static void
ask(struct question *question, struct address_range range, const char *file,
    unsigned line)
{
	if (crash_option != NULL)
		ask_of_crashes(question);
	else if (address_option != NULL)
		tell_address(question, range);
	else if (!(question->session->program->kinds & MT_TRACE_MEM))
		return;
	else if (global_option != NULL)
		tell_global(question);
	else if (at_option != NULL)
		ask_of_line(question, file, line);
	else
		ask_of_event(question);
	inquiry_run(question->inquiry);
	history_tell_stories(question->listing, question->inquiry);
}

static int
run_history(const struct request *request)
{
	bool keeps_all = request->format != FORMAT_TEXT ||
	    request->top > SIZE_MAX - OTHER_ENTRIES;
	struct address_range range = {0};
	g_autofree char *file = NULL;
	struct mt_moment before;
	unsigned line = 0;

	check_options(request);
	if (address_option != NULL)
		range = argument_range("address", address_option);
	if (at_option != NULL)
		file = split_place(at_option, &line);
	struct session *session = session_open(request);

	if (before_option != NULL &&
	    !mt_find_name(session->reader, before_option, &before))
		fail("--before: %s", mt_error(session->reader));
	struct question question = {session, history_listing_new(request),
	    inquiry_new(
		session, keeps_all ? SIZE_MAX : request->top + OTHER_ENTRIES),
	    before_option != NULL ? &before : NULL};

	ask(&question, range, file, line);
	if (history_listing_finish(question.listing) == 0 &&
	    crash_option == NULL)
		session_explain_empty(session,
		    at_option != NULL ? "reads by that line" : "writes there",
		    MT_TRACE_MEM);
	inquiry_free(question.inquiry);
	session_close(session);
	return 0;
}

const struct command history_command = {
    .name = "history",
    .summary = "Who wrote here, what, and from which call stack?",
    .options =
	(const struct command_option[]){
	    {"address", "A[+LEN]", "the writes to these bytes",
		&address_option},
	    {"global", "NAME", "the writes to a global, or a member of one",
		&global_option},
	    {"at", "FILE:LINE", "the writes to what that line last read",
		&at_option},
	    {"crash", NULL, "what led to a crash", &crash_option},
	    {"before", "EVENT",
		"ask about that moment; alone, about that access's bytes",
		&before_option},
	    {0},
	},
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .refuses_samples = true,
    .run = run_history,
};
