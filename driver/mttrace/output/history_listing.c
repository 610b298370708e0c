#include "output/history_listing.h"

#include "base/output_file.h"
#include "base/text.h"
#include "output/answer.h"
#include "output/event_detail.h"

struct history_listing {
	const struct request *request;
	uint64_t entries;
	unsigned chapters;
	char *heading; /* NULL once the chapter has an entry. */

	struct answer *answer; /* CSV and JSON. */
	struct table *table;

	GString *out; /* Text. */
	GQueue held;  /* The last --top entries. */
	uint64_t dropped;
	/* Of those dropped, the latest allocation and its free still show. */
	struct entry allocation, release;
	struct snapshot stackless; /* Shown; the next may share its stack. */
};

static const struct {
	const char *key, *preface;
} roles[] = {
    [ENTRY_PLAIN] = {"history", ""},
    [ENTRY_UNTRACED] = {"untraced", "untraced code changed it before: "},
    [ENTRY_READ] = {"read", ""},
    [ENTRY_UNORDERED] = {"unordered", "before or after that: "},
    [ENTRY_FAULT] = {"fault", ""},
    [ENTRY_ERROR] = {"error", ""},
    [ENTRY_CONTEXT] = {"related", ""},
    [ENTRY_BLOCKED] = {"blocked", ""},
};

struct history_listing *
history_listing_new(const struct request *request)
{
	static const struct column columns[] = {
	    {"chapter", NULL, COLUMN_NUMBER}, {"role", NULL, COLUMN_TEXT}};
	struct history_listing *listing = g_new0(struct history_listing, 1);

	listing->request = request;
	listing->out = g_string_new(NULL);
	listing->answer = answer_begin(request);
	listing->table = snapshot_table_new(columns, G_N_ELEMENTS(columns));
	return listing;
}

uint64_t
history_listing_finish(struct history_listing *listing)
{
	uint64_t entries = listing->entries;

	if (listing->request->format != FORMAT_TEXT)
		answer_stream(listing->answer, listing->table);
	answer_end(listing->answer);
	table_free(listing->table);
	g_string_free(listing->out, true);
	g_free(listing);
	return entries;
}

void
history_listing_begin(struct history_listing *listing, const char *heading)
{
	listing->heading = g_strdup(heading);
}

void
history_listing_count_dropped(struct history_listing *listing, uint64_t count)
{
	listing->dropped += count;
}

static void
show_stack(struct history_listing *listing)
{
	if (listing->stackless.process != NULL)
		text_call_stack(listing->out, &listing->stackless);
	listing->stackless.process = NULL;
}

/* The entries of a loop are listed together, above their one call stack. */
static void
show_entry(struct history_listing *listing, const struct entry *entry)
{
	const struct snapshot *at = &entry->at, *last = &listing->stackless;

	if (at->process == NULL)
		return;
	if (last->process != NULL &&
	    (last->path != at->path ||
		snapshot_site(last)->position != snapshot_site(at)->position))
		show_stack(listing);
	g_string_append_printf(
	    listing->out, "  %s", roles[entry->role].preface);
	text_snapshot(listing->out, at);
	if (at->event.kind == MT_GAP)
		g_string_append(listing->out, ": writes may be missing here");
	else
		listing->stackless = *at;
	g_string_append_c(listing->out, '\n');
	output_write(listing->out);
}

static void
drop_oldest(struct history_listing *listing)
{
	g_autofree struct entry *entry = g_queue_pop_head(&listing->held);

	listing->dropped++;
	if (entry->at.event.kind == MT_ALLOC) {
		listing->allocation = *entry;
		listing->release = (struct entry){0};
	} else if (entry->at.event.kind == MT_FREE) {
		listing->release = *entry;
	}
}

static void
open_chapter(struct history_listing *listing)
{
	if (listing->request->format == FORMAT_TEXT)
		g_string_append_printf(listing->out, "%s%s\n",
		    listing->chapters == 0 ? "" : "\n", listing->heading);
	g_clear_pointer(&listing->heading, g_free);
	listing->chapters++;
}

void
history_listing_add(void *listener, const struct entry *entry)
{
	struct history_listing *listing = listener;
	const struct request *request = listing->request;

	if (listing->heading != NULL)
		open_chapter(listing);
	listing->entries += entry->at.event.kind != MT_GAP;
	if (request->format != FORMAT_TEXT) {
		table_number(listing->table, listing->chapters);
		table_text(listing->table, roles[entry->role].key);
		table_snapshot(listing->table, &entry->at);
		answer_stream(listing->answer, listing->table);
	} else if (request->top == SIZE_MAX) {
		show_entry(listing, entry);
	} else {
		g_queue_push_tail(
		    &listing->held, g_memdup2(entry, sizeof(*entry)));
		if (entry->role <= ENTRY_UNTRACED &&
		    listing->held.length > request->top)
			drop_oldest(listing);
	}
}

static void
show_dropped(struct history_listing *listing)
{
	uint64_t hidden = listing->dropped -
	    (listing->allocation.at.process != NULL) -
	    (listing->release.at.process != NULL);

	show_entry(listing, &listing->allocation);
	show_entry(listing, &listing->release);
	show_stack(listing);
	if (hidden != 0) {
		g_string_append(listing->out, "  (");
		text_count(listing->out, hidden);
		g_string_append(
		    listing->out, " more, earlier; --top=0 shows all)\n");
	}
	listing->allocation = listing->release = (struct entry){0};
	listing->dropped = 0;
}

void
history_listing_end(struct history_listing *listing, const char *verdict)
{
	bool is_empty = listing->heading != NULL;

	g_clear_pointer(&listing->heading, g_free);
	if (is_empty || listing->request->format != FORMAT_TEXT)
		return;
	show_dropped(listing);
	while (!g_queue_is_empty(&listing->held)) {
		g_autofree struct entry *entry =
		    g_queue_pop_head(&listing->held);

		show_entry(listing, entry);
	}
	show_stack(listing);
	if (verdict != NULL)
		g_string_append_printf(listing->out, "%s\n", verdict);
	output_write(listing->out);
}
