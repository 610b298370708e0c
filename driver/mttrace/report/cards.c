#include "report/cards.h"

#include <string.h>

#include "output/next_command.h"
#include "output/table_format.h"
#include "report/links.h"

static void
card_free(void *data)
{
	struct card *card = data;

	g_string_free(card->title, true);
	g_string_free(card->detail, true);
	table_free(card->places);
	g_array_unref(card->linked);
	g_free(card->command);
	g_free(card);
}

struct cards *
cards_new(struct session *session)
{
	static const struct column columns[] = {
	    {"text", NULL, COLUMN_TEXT}, {"command", NULL, COLUMN_TEXT}};
	struct cards *cards = g_new(struct cards, 1);

	*cards =
	    (struct cards){session, g_ptr_array_new_with_free_func(card_free),
		table_new(columns, G_N_ELEMENTS(columns)), 1};
	return cards;
}

void
cards_free(struct cards *cards)
{
	g_ptr_array_unref(cards->all);
	table_free(cards->omissions);
	g_free(cards);
}

/* The traces of a run that mttrace made are gone when the page is read. */
static char *
whole_command(const struct session *session, const char *command)
{
	const struct request *request = session->request;
	GString *out = g_string_new("mttrace ");

	g_string_append(out, command);
	text_filters(out, request);
	text_operands(out, request);
	if (request->program == NULL && request->pid == 0 &&
	    request->traces[0] == NULL)
		text_shell_word(out, session->program->processes[0]->path);
	return g_string_free(out, false);
}

struct card *
cards_add(struct cards *cards, enum severity severity, const char *topic,
    const char *command)
{
	static const struct column columns[] = {
	    LINK_COLUMNS, {"label", NULL, COLUMN_TEXT}};
	struct card *card = g_new(struct card, 1);

	*card = (struct card){severity, topic, cards->share, g_string_new(NULL),
	    g_string_new(NULL), table_new(columns, G_N_ELEMENTS(columns)),
	    g_array_new(false, false, sizeof(struct mt_position)),
	    whole_command(cards->session, command)};
	g_ptr_array_add(cards->all, card);
	return card;
}

bool
card_has_link(
    const struct card *card, const char *label, const struct mt_position *at)
{
	for (size_t i = 0; i < table_rows(card->places); i++) {
		const struct cell *row = table_row(card->places, i);

		if (strcmp(row[0].text, position_path(at)) == 0 &&
		    row[1].number == at->line &&
		    (label == NULL || strcmp(row[2].text, label) == 0))
			return true;
	}
	return false;
}

void
card_link(struct card *card, const char *label, const struct mt_position *at)
{
	if (at == NULL || *at->file == '\0' || card_has_link(card, label, at))
		return;
	g_array_append_val(card->linked, *at);
	table_link(card->places, at);
	table_text(card->places, label);
}

void
cards_omit(struct cards *cards, const char *command, const char *format, ...)
{
	g_autofree char *text = NULL;
	g_autofree char *whole =
	    command != NULL ? whole_command(cards->session, command) : NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	table_text(cards->omissions, text);
	table_text(cards->omissions, whole);
}

static int
severer_first(const void *first, const void *second)
{
	const struct card *a = *(void *const *)first,
			  *b = *(void *const *)second;

	return (int)a->severity - (int)b->severity;
}

void
cards_json(GString *out, struct cards *cards)
{
	static const char *const severities[] = {"error", "advice", "fact"};
	static const struct column columns[] = {{"topic", NULL, COLUMN_TEXT},
	    {"severity", NULL, COLUMN_TEXT}, {"title", NULL, COLUMN_TEXT},
	    {"detail", NULL, COLUMN_TEXT}, {"command", NULL, COLUMN_TEXT},
	    {"places", NULL, COLUMN_JSON}, {"share", NULL, COLUMN_SHARE}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	g_autoptr(GString) places = g_string_new(NULL);

	g_ptr_array_sort(cards->all, severer_first);
	for (size_t i = 0; i < cards->all->len; i++) {
		const struct card *card = cards->all->pdata[i];

		table_json(
		    card->places, SIZE_MAX, g_string_truncate(places, 0));
		table_text(table, card->topic);
		table_text(table, severities[card->severity]);
		table_text(table, card->title->str);
		table_text(table, card->detail->str);
		table_text(table, card->command);
		table_text(table, places->str);
		table_real(table, card->share);
	}
	table_json(table, SIZE_MAX, out);
	table_free(table);
}
