#include "output/history_listing.h"

#include "base/output_file.h"
#include "base/text.h"
#include "output/answer.h"
#include "output/event_detail.h"

struct chronicle {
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
	struct sighting stackless; /* Shown; the next may share its stack. */
};

static const struct {
	const char *key, *preface;
} roles[] = {
    [ENTRY_PLAIN] = {"history", ""},
    [ENTRY_UNTRACED] = {"untraced", "untraced code changed it before: "},
    [ENTRY_READ] = {"read", ""},
    [ENTRY_UNORDERED] = {"unordered", "before or after that: "},
    [ENTRY_FAULT] = {"fault", ""},
};

struct chronicle *
chronicle_new(const struct request *request)
{
	static const struct column columns[] = {
	    {"chapter", NULL, COLUMN_NUMBER}, {"role", NULL, COLUMN_TEXT}};
	struct chronicle *chronicle = g_new0(struct chronicle, 1);

	chronicle->request = request;
	chronicle->out = g_string_new(NULL);
	chronicle->answer = answer_begin(request);
	chronicle->table = sighting_table_new(columns, G_N_ELEMENTS(columns));
	return chronicle;
}

uint64_t
chronicle_finish(struct chronicle *chronicle)
{
	uint64_t entries = chronicle->entries;

	if (chronicle->request->format != FORMAT_TEXT)
		answer_stream(chronicle->answer, chronicle->table);
	answer_end(chronicle->answer);
	table_free(chronicle->table);
	g_string_free(chronicle->out, true);
	g_free(chronicle);
	return entries;
}

void
chronicle_begin(struct chronicle *chronicle, const char *heading)
{
	chronicle->heading = g_strdup(heading);
}

static void
show_stack(struct chronicle *chronicle)
{
	if (chronicle->stackless.process != NULL)
		text_call_stack(chronicle->out, &chronicle->stackless);
	chronicle->stackless.process = NULL;
}

/* The entries of a loop are listed together, above their one call stack. */
static void
show_entry(struct chronicle *chronicle, const struct entry *entry)
{
	const struct sighting *at = &entry->at, *last = &chronicle->stackless;

	if (at->process == NULL)
		return;
	if (last->process != NULL &&
	    (last->path != at->path ||
		sighting_site(last)->position != sighting_site(at)->position))
		show_stack(chronicle);
	g_string_append_printf(
	    chronicle->out, "  %s", roles[entry->role].preface);
	text_sighting(chronicle->out, at);
	if (at->event.kind == MT_GAP)
		g_string_append(chronicle->out, ": writes may be missing here");
	else
		chronicle->stackless = *at;
	g_string_append_c(chronicle->out, '\n');
	output_write(chronicle->out);
}

static void
drop_oldest(struct chronicle *chronicle)
{
	g_autofree struct entry *entry = g_queue_pop_head(&chronicle->held);

	chronicle->dropped++;
	if (entry->at.event.kind == MT_ALLOC) {
		chronicle->allocation = *entry;
		chronicle->release = (struct entry){0};
	} else if (entry->at.event.kind == MT_FREE) {
		chronicle->release = *entry;
	}
}

static void
open_chapter(struct chronicle *chronicle)
{
	if (chronicle->request->format == FORMAT_TEXT)
		g_string_append_printf(chronicle->out, "%s%s\n",
		    chronicle->chapters == 0 ? "" : "\n", chronicle->heading);
	g_clear_pointer(&chronicle->heading, g_free);
	chronicle->chapters++;
}

void
chronicle_add(void *listener, const struct entry *entry)
{
	struct chronicle *chronicle = listener;
	const struct request *request = chronicle->request;

	if (chronicle->heading != NULL)
		open_chapter(chronicle);
	chronicle->entries += entry->at.event.kind != MT_GAP;
	if (request->format != FORMAT_TEXT) {
		table_number(chronicle->table, chronicle->chapters);
		table_text(chronicle->table, roles[entry->role].key);
		table_sighting(chronicle->table, &entry->at);
		answer_stream(chronicle->answer, chronicle->table);
	} else if (request->top == SIZE_MAX) {
		show_entry(chronicle, entry);
	} else {
		g_queue_push_tail(
		    &chronicle->held, g_memdup2(entry, sizeof(*entry)));
		if (entry->role <= ENTRY_UNTRACED &&
		    chronicle->held.length > request->top)
			drop_oldest(chronicle);
	}
}

static void
show_dropped(struct chronicle *chronicle)
{
	uint64_t hidden = chronicle->dropped -
	    (chronicle->allocation.at.process != NULL) -
	    (chronicle->release.at.process != NULL);

	show_entry(chronicle, &chronicle->allocation);
	show_entry(chronicle, &chronicle->release);
	show_stack(chronicle);
	if (hidden != 0) {
		g_string_append(chronicle->out, "  (");
		text_count(chronicle->out, hidden);
		g_string_append(
		    chronicle->out, " more, earlier; --top=0 shows all)\n");
	}
	chronicle->allocation = chronicle->release = (struct entry){0};
	chronicle->dropped = 0;
}

void
chronicle_end(struct chronicle *chronicle, const char *verdict)
{
	bool is_empty = chronicle->heading != NULL;

	g_clear_pointer(&chronicle->heading, g_free);
	if (is_empty || chronicle->request->format != FORMAT_TEXT)
		return;
	show_dropped(chronicle);
	while (!g_queue_is_empty(&chronicle->held)) {
		g_autofree struct entry *entry =
		    g_queue_pop_head(&chronicle->held);

		show_entry(chronicle, entry);
	}
	show_stack(chronicle);
	if (verdict != NULL)
		g_string_append_printf(chronicle->out, "%s\n", verdict);
	output_write(chronicle->out);
}
