/* mttrace history: who wrote here, what, and from which call stack? */
#include <limits.h>
#include <signal.h>
#include <string.h>

#include "analysis/history/crash.h"
#include "analysis/history/global_lookup.h"
#include "analysis/history/known_bytes.h"
#include "analysis/history/last_reads.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/argument.h"
#include "cli/command.h"
#include "output/event_detail.h"
#include "output/history_listing.h"

/* Each costs several passes over the traces. */
#define MAX_COPIES 12
#define MAX_CRASHES 5

static const char *address_option, *global_option, *at_option, *crash_option;

struct inquiry {
	const struct mt_program *program;
	struct cursor *cursor;
	struct history_listing *listing;
};

/* What the bytes had been through when they were read. */
static char *
verdict_of(const struct outcome *outcome, const struct snapshot *read)
{
	const struct snapshot *write = &outcome->write;
	uint64_t born = outcome->allocation.ordinal;
	GString *out = g_string_new(NULL);

	if (outcome->release.ordinal > born) {
		g_string_append(out, "It had been freed, by ");
		text_function_at(
		    out, snapshot_site(&outcome->release)->position);
	} else if (outcome->untraced.ordinal > MAX(write->ordinal, born)) {
		g_string_append(out, "Untraced code wrote it last");
	} else if (write->ordinal > born) {
		g_string_append(out, "It was last written by ");
		text_function_at(out, snapshot_site(write)->position);
	} else {
		g_string_append(out, "No traced code had written it");
		if (born != 0 || read->local != 0)
			g_string_append(out, ": it may be uninitialised");
	}
	if (outcome->gap.ordinal > write->ordinal)
		g_string_append(out, ", unless the gap hides more");
	g_string_append_c(out, '.');
	return g_string_free(out, false);
}

static struct outcome
tell_history(struct inquiry *inquiry, const char *heading, struct watch watch)
{
	g_autofree char *verdict = NULL;
	struct outcome outcome;

	watch.tell = history_listing_add;
	watch.listener = inquiry->listing;
	history_listing_begin(inquiry->listing, heading);
	watch_run(&watch, inquiry->cursor, &outcome);
	if (watch.end != NULL && watch.end->event.kind == MT_LOAD)
		verdict = verdict_of(&outcome, watch.end);
	history_listing_end(inquiry->listing, verdict);
	return outcome;
}

/* `what` is the start of a sentence, such as "The pointer came from". */
static struct outcome
tell_read(struct inquiry *inquiry, const char *what,
    const struct snapshot *read, struct address_range range)
{
	g_autoptr(GString) heading = g_string_new(what);

	g_string_append_c(heading, ' ');
	text_hex(heading, range.first);
	g_string_append(heading, ", read by ");
	text_function_at(heading, snapshot_site(read)->position);
	g_string_append_c(heading, ':');
	return tell_history(
	    inquiry, heading->str, (struct watch){.range = range, .end = read});
}

static void
tell_ranges(struct inquiry *inquiry, const char *name,
    const struct address_range *const *ranges)
{
	g_autoptr(GString) heading = g_string_new("History of ");

	text_plain(heading, name);
	g_string_append(heading, ", oldest first:");
	tell_history(inquiry, heading->str, (struct watch){.ranges = ranges});
}

static void
tell_address(struct inquiry *inquiry, struct address_range range)
{
	size_t count = inquiry->program->process_count;
	g_autofree const struct address_range **ranges =
	    g_new(const struct address_range *, count);

	for (size_t i = 0; i < count; i++)
		ranges[i] = &range;
	tell_ranges(inquiry, address_option, ranges);
}

static void
tell_global(struct inquiry *inquiry)
{
	size_t count = inquiry->program->process_count, most = 0;
	g_autofree const struct address_range **ranges =
	    g_new(const struct address_range *, count);
	g_autoptr(GPtrArray) found =
	    g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	for (size_t i = 0; i < count; i++) {
		GArray *named = globals_named(
		    inquiry->program->processes[i], global_option);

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
		tell_ranges(inquiry, global_option, ranges);
	}
}

/* Returns false if the line has no loads. */
static bool
tell_line(struct inquiry *inquiry, const char *file, unsigned line,
    const struct snapshot *end)
{
	g_autofree bool *sites = line_load_sites(inquiry->program, file, line);
	g_autoptr(GArray) reads = NULL;

	if (sites == NULL)
		return false;
	reads = last_reads(inquiry->cursor, sites, end);
	for (size_t i = 0; i < reads->len; i++) {
		const struct snapshot *read =
		    &g_array_index(reads, struct snapshot, i);

		tell_read(inquiry, "History of", read, range_of(&read->event));
	}
	return true;
}

/* Follows a bad value back, from copy to copy. */
static void
tell_origin(struct inquiry *inquiry, struct lead origin)
{
	const char *what = origin.is_index ? "The index came from" :
	    origin.is_guess		   ? "The pointer may have come from" :
					     "The pointer came from";

	for (int copies = 0; copies <= MAX_COPIES; copies++) {
		struct outcome outcome =
		    tell_read(inquiry, what, &origin.load, origin.range);
		uint64_t spoiled = MAX(outcome.untraced.ordinal,
		    MAX(outcome.allocation.ordinal, outcome.release.ordinal));

		if (outcome.write.ordinal <= spoiled ||
		    !origin_of_store(
			inquiry->cursor, &outcome.write, origin.range, &origin))
			return;
		what = origin.is_guess ? "That may have been copied from" :
					 "That was copied from";
	}
	notice("following no more than %d copies; go on with --at", MAX_COPIES);
}

static const char *
advice_on(const struct crash *crash, size_t origins, bool is_guess)
{
	bool has_values = crash->signal.program->kinds & MT_TRACE_VALUE;

	if (crash->overflowed_stack)
		return "The stack overflowed.";
	if (!crash->has_address)
		return origins == 0 ? "This was not a memory fault." : NULL;
	if (!has_values && (origins == 0 || is_guess))
		return "To follow the pointer for certain, rebuild with "
		       "--mt-trace=+value.";
	if (origins == 0)
		return "No traced load gave the pointer: it is a constant, or was "
		       "computed, or came from untraced code.";
	return NULL;
}

static void
tell_death(
    struct inquiry *inquiry, const struct crash *crash, const char *advice)
{
	const struct snapshot *signal = &crash->signal;
	const char *name = sigabbrev_np(signal->event.code);
	const struct mt_site *site = snapshot_site(signal);
	g_autoptr(GString) heading = g_string_new(NULL);
	struct entry entry = {ENTRY_FAULT, crash->culprit};

	text_plain(heading, signal->process->command);
	g_string_append_printf(
	    heading, " (pid %u) died of ", signal->process->pid);
	g_string_append_printf(heading, "SIG%s", name != NULL ? name : "RT");
	if (crash->has_address && signal->event.code != SIGABRT) {
		g_string_append(heading, " at address ");
		text_hex(heading, crash->address);
	}
	if (site->kind == MT_CALL && *site->name != '\0') {
		g_string_append(heading, ", in a call of ");
		text_plain(heading, site->name);
	}
	g_string_append_c(heading, ':');
	if (entry.at.process == NULL)
		entry.at = *signal;
	history_listing_begin(inquiry->listing, heading->str);
	history_listing_add(inquiry->listing, &entry);
	history_listing_end(inquiry->listing, advice);
}

/* The address itself has a past if it was once allocated. */
static void
tell_target(struct inquiry *inquiry, const struct crash *crash)
{
	tell_history(inquiry, "History of the address itself:",
	    (struct watch){.range = {crash->address, crash->address},
		.end = &crash->signal});
}

static void
tell_crash(struct inquiry *inquiry, const struct crash *crash)
{
	const struct mt_position *at = snapshot_site(&crash->signal)->position;
	struct lead origins[MAX_ORIGINS];
	size_t count = 0;

	if (!crash->overflowed_stack)
		count = origins_of_crash(inquiry->cursor, crash, origins);
	tell_death(inquiry, crash,
	    advice_on(crash, count, count != 0 && origins->is_guess));
	if (crash->has_address && !crash->overflowed_stack)
		tell_target(inquiry, crash);
	for (size_t i = 0; i < count; i++)
		tell_origin(inquiry, origins[i]);
	/* An assertion or a division goes wrong on what its line has read. */
	if (!crash->has_address && count == 0 && at->line != 0)
		tell_line(inquiry, at->file, at->line, &crash->signal);
}

static void
tell_crashes(struct inquiry *inquiry)
{
	const struct mt_program *program = inquiry->program;
	size_t crashes = 0;
	struct crash crash;

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		if (process->signal == 0)
			continue;
		if (crashes++ < MAX_CRASHES &&
		    crash_find(inquiry->cursor, process, &crash))
			tell_crash(inquiry, &crash);
		else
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
check_options(void)
{
	if ((address_option != NULL) + (global_option != NULL) +
		(at_option != NULL) + (crash_option != NULL) !=
	    1)
		fail("history needs exactly one of --address, --global, --at "
		     "and --crash");
}

static int
run_history(const struct request *request)
{
	struct address_range range = {0};
	g_autofree char *file = NULL;
	struct session *session;
	struct inquiry inquiry;
	unsigned line = 0;

	check_options();
	if (address_option != NULL)
		range = argument_range("address", address_option);
	if (at_option != NULL)
		file = split_place(at_option, &line);

	session = session_open(request);
	inquiry = (struct inquiry){session->program,
	    cursor_new(session, WATCH_WANTS), history_listing_new(request)};
	if (crash_option != NULL)
		tell_crashes(&inquiry);
	else if (address_option != NULL)
		tell_address(&inquiry, range);
	else if (!(session->program->kinds & MT_TRACE_MEM))
		; /* Explained below. */
	else if (global_option != NULL)
		tell_global(&inquiry);
	else if (!tell_line(&inquiry, file, line, NULL))
		fail("--at=%s: no traced load is on that line; 'mttrace "
		     "annotate' shows where they are",
		    at_option);
	if (history_listing_finish(inquiry.listing) == 0 &&
	    crash_option == NULL)
		session_explain_empty(session,
		    at_option != NULL ? "reads by that line" : "writes there",
		    MT_TRACE_MEM);
	cursor_free(inquiry.cursor);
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
	    {"crash", NULL, "where the bad pointer came from", &crash_option},
	    {0},
	},
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .refuses_samples = true,
    .run = run_history,
};
