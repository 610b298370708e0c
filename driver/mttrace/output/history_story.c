#include "output/history_story.h"

#include <signal.h>
#include <string.h>

#include "base/message.h"
#include "base/short_name.h"
#include "base/text.h"
#include "output/event_detail.h"
#include "output/findings.h"

/* What the bytes had been through when they were read. */
static char *
verdict_of(const struct outcome *outcome, const struct snapshot *read)
{
	const struct snapshot *write = &outcome->write;
	uint64_t born = outcome->allocation.ordinal;
	GString *out = g_string_new(NULL);

	if (outcome->release.ordinal > born && read->event.kind != MT_FREE) {
		g_string_append(out, "It had been freed, by ");
		text_function_at(
		    out, snapshot_site(&outcome->release)->position);
	} else if (outcome->untraced.ordinal > MAX(write->ordinal, born)) {
		g_string_append(out, "Untraced code wrote it last");
	} else if (write->ordinal > born) {
		g_string_append(out, "It was last written by ");
		text_function_at(out, snapshot_site(write)->position);
	} else if (born != 0 &&
	    strstr(snapshot_site(&outcome->allocation)->name, "realloc") !=
		NULL) {
		g_string_append(out,
		    "It had not been written since the block was reallocated");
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

static const char *
opening_of(const struct chapter *chapter)
{
	switch (chapter->topic) {
	case TOPIC_POINTER:
		return chapter->is_guess ? "The pointer may have come from" :
					   "The pointer came from";
	case TOPIC_INDEX:
		return "The index came from";
	case TOPIC_COPY:
		return chapter->is_guess ? "That may have been copied from" :
					   "That was copied from";
	default:
		return "History of";
	}
}

static void
append_heading(GString *out, const struct chapter *chapter)
{
	const struct snapshot *end = &chapter->watch.end;

	g_string_append_printf(out, "%s ", opening_of(chapter));
	if (chapter->topic == TOPIC_TARGET) {
		g_string_append(out, "the address itself:");
		return;
	}
	text_hex(out, chapter->watch.range.first);
	g_string_append(out,
	    end->event.kind == MT_LOAD	   ? ", read by " :
		end->event.kind == MT_FREE ? ", moved by " :
					     ", before the write by ");
	text_function_at(out, snapshot_site(end)->position);
	g_string_append_c(out, ':');
}

static void
tell_chapter(struct history_listing *listing, const struct chapter *chapter)
{
	const struct watch *watch = &chapter->watch;
	g_autoptr(GString) heading = g_string_new(NULL);
	g_autofree char *verdict = chapter->topic != TOPIC_TARGET ?
	    verdict_of(&watch->outcome, &watch->end) :
	    NULL;

	append_heading(heading, chapter);
	history_listing_begin(listing, heading->str);
	history_listing_count_dropped(listing, watch->dropped);
	for (const GList *entry = watch->entries.head; entry != NULL;
	    entry = entry->next)
		history_listing_add(listing, entry->data);
	history_listing_end(listing, verdict);
}

static const char *
advice_on(const struct story *story)
{
	const struct crash *crash = &story->crash;
	bool has_values = crash->signal.program->kinds & MT_TRACE_VALUE;
	bool is_guess = story->chapters->len > 1 &&
	    ((const struct chapter *)story->chapters->pdata[1])->is_guess;

	if (crash->overflowed_stack)
		return "The stack overflowed.";
	if (story->error != NULL)
		return NULL;
	if (!crash->has_address)
		return story->origins == 0 ? "This was not a memory fault." :
					     NULL;
	if (!has_values && (story->origins == 0 || is_guess))
		return "To follow the pointer for certain, rebuild with --mt-trace=+value.";
	if (story->origins == 0)
		return "No traced load gave the pointer: it is a constant, or was "
		       "computed, or came from untraced code.";
	return NULL;
}

/* "./prog (pid 7) died of SIGSEGV at address 0x8". */
static void
text_death(GString *out, const struct crash *crash)
{
	const struct snapshot *signal = &crash->signal;
	const char *name = sigabbrev_np(signal->event.code);
	const struct mt_site *site = snapshot_site(signal);

	text_plain(out, signal->process->command);
	g_string_append_printf(out, " (pid %u) died of SIG%s",
	    signal->process->pid, name != NULL ? name : "RT");
	if (crash->has_address && signal->event.code != SIGABRT) {
		g_string_append(out, " at address ");
		text_hex(out, crash->address);
	}
	if (site->event_kind == MT_CALL && *site->name != '\0') {
		g_string_append(out, ", in a call of ");
		text_callee(out, site->name);
	}
}

static void
tell_death(struct history_listing *listing, const struct story *story)
{
	const struct crash *crash = &story->crash;
	g_autoptr(GString) heading = g_string_new(NULL);

	text_death(heading, crash);
	history_listing_begin(listing, g_string_append_c(heading, ':')->str);
	history_listing_add(listing,
	    &(struct entry){ENTRY_FAULT,
		crash->culprit.process != NULL ? crash->culprit :
						 crash->signal});
	history_listing_end(listing, advice_on(story));
}

/* A deadlock's other events are the waits, which have a chapter of their own.
 */
static void
tell_error(struct history_listing *listing, const struct finding *error)
{
	g_autoptr(GString) heading = g_string_new(NULL);

	g_string_printf(
	    heading, "The cause, %s: ", problem_names[error->problem]);
	text_finding(heading, error);
	history_listing_begin(listing, g_string_append_c(heading, ':')->str);
	history_listing_add(listing, &(struct entry){ENTRY_ERROR, error->at});
	for (unsigned i = 0; i < error->related->len; i++) {
		const struct related *related =
		    &g_array_index(error->related, struct related, i);

		if (related->relation != RELATED_WAIT)
			history_listing_add(listing,
			    &(struct entry){ENTRY_CONTEXT, related->at});
	}
	history_listing_end(listing, NULL);
}

static void
tell_waits(struct history_listing *listing, const GArray *waits,
    const struct snapshot *signal)
{
	history_listing_begin(listing, "The threads that were waiting:");
	for (unsigned i = 0; i < waits->len; i++) {
		const struct snapshot *at =
		    &g_array_index(waits, struct snapshot, i);

		if (at->process == signal->process)
			history_listing_add(
			    listing, &(struct entry){ENTRY_BLOCKED, *at});
	}
	history_listing_end(listing, NULL);
}

static void
tell_story(struct history_listing *listing, const struct inquiry *inquiry,
    const struct story *story)
{
	if (story->error != NULL)
		tell_error(listing, story->error);
	if (story->crash.signal.process != NULL)
		tell_death(listing, story);
	for (unsigned i = 0; i < story->chapters->len; i++) {
		const struct chapter *chapter = story->chapters->pdata[i];

		if (!chapter->is_moot)
			tell_chapter(listing, chapter);
	}
	if (inquiry->waits != NULL)
		tell_waits(listing, inquiry->waits, &story->crash.signal);
	if (story->is_cut_short)
		notice("following no more than %d copies; go on with --before",
		    MAX_COPIES);
}

void
history_tell_stories(
    struct history_listing *listing, const struct inquiry *inquiry)
{
	for (unsigned i = 0; i < inquiry->stories->len; i++)
		tell_story(listing, inquiry, inquiry->stories->pdata[i]);
	if (inquiry->is_unchecked)
		notice(
		    "this run is long, so it was not searched for the memory error behind the crash; 'mttrace check' does that");
}
