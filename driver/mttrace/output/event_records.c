#include "output/event_records.h"

#include "base/text.h"
#include "input/session.h"
#include "input/site_groups.h"

const struct event_field event_fields[] = {
#define FIELD_ROW(upper, lower, type) {#lower, CELL_##type},
    FIELDS(FIELD_ROW)};

/* What comes before a field's value in JSON, unless it is the first. */
static const struct key {
	const char *text;
	size_t size;
} keys[] = {
#define FIELD_KEY(upper, lower, type) {",\"" #lower "\":", sizeof(#lower) + 3},
    FIELDS(FIELD_KEY)};

/* A record being written. */
struct record {
	GString *out;
	enum record_syntax syntax;
	enum field last;
};

/* The text of some fields that many records share, formatted only once. */
struct fragment {
	GString *text;
	enum field last;
};

struct event_records {
	const struct mt_program *program;
	GString *out;
	enum record_syntax syntax;
	const struct mt_process *process;
	uint32_t thread;
	struct fragment openings[MT_KIND_COUNT]; /* By kind, for that thread. */
	struct fragment *places, *edges;	 /* By site. */
};

static inline GString *
begin_field(struct record *record, enum field field)
{
	static const char commas[] = ",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,";
	static const char zeros[FIELD_COUNT];

	_Static_assert(sizeof(commas) > FIELD_COUNT, "a comma for each field");
	if (record->syntax == SYNTAX_JSON)
		text_append(record->out, keys[field].text, keys[field].size);
	else
		text_append(record->out,
		    record->syntax == SYNTAX_CSV ? commas : zeros,
		    field - record->last);
	record->last = field;
	return record->out;
}

static void
append_valid(GString *out, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	g_string_append(out, valid);
}

static void
put_text(struct record *record, enum field field, const char *text)
{
	static void (*const append[])(GString *, const char *) = {
	    [SYNTAX_JSON] = text_json,
	    [SYNTAX_CSV] = text_csv,
	    [SYNTAX_CELLS] = append_valid};

	append[record->syntax](begin_field(record, field), text);
}

static void
put_number(struct record *record, enum field field, uint64_t number)
{
	text_decimal(begin_field(record, field), number);
}

static void
put_quote(struct record *record)
{
	if (record->syntax == SYNTAX_JSON)
		text_literal(record->out, "\"");
}

/* For text that needs no escapes. */
static void
put_word(struct record *record, enum field field, const char *word)
{
	begin_field(record, field);
	put_quote(record);
	text_append(record->out, word, strlen(word));
	put_quote(record);
}

static void
put_hex(struct record *record, enum field field, uint64_t number)
{
	begin_field(record, field);
	put_quote(record);
	text_hex(record->out, number);
	put_quote(record);
}

static void
put_flag(struct record *record, enum field field, bool flag)
{
	if (flag)
		text_literal(begin_field(record, field), "true");
}

/* CSV has no lists, so there a cell holds the JSON. */
static void
put_list(struct record *record, enum field field, const GString *json)
{
	if (record->syntax == SYNTAX_JSON)
		text_append(begin_field(record, field), json->str, json->len);
	else
		put_text(record, field, json->str);
}

static void
put_fragment(struct record *record, const struct fragment *fragment)
{
	text_append(record->out, fragment->text->str, fragment->text->len);
	record->last = fragment->last;
}

/* Saves what has been written since `start`. */
static void
keep_fragment(
    struct fragment *fragment, const struct record *record, size_t start)
{
	fragment->text = g_string_new_len(
	    record->out->str + start, record->out->len - start);
	fragment->last = record->last;
}

static void
clear_fragments(struct fragment *fragments, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fragments[i].text != NULL)
			g_string_free(fragments[i].text, true);
		fragments[i].text = NULL;
	}
}

static void
put_opening(struct record *record, struct fragment *fragment,
    const struct mt_batch *batch, enum mt_kind kind)
{
	size_t start = record->out->len;

	if (fragment->text != NULL) {
		put_fragment(record, fragment);
		return;
	}
	g_string_append_printf(record->out,
	    record->syntax == SYNTAX_JSON ? "{\"kind\":\"%s\"" : "%s",
	    mt_kind_name(kind));
	put_number(record, FIELD_PID, batch->process->pid);
	put_number(record, FIELD_THREAD, batch->thread);
	keep_fragment(fragment, record, start);
}

static void
put_place(struct record *record, struct fragment *fragment,
    const struct mt_position *at)
{
	size_t start = record->out->len;

	if (fragment->text != NULL) {
		put_fragment(record, fragment);
		return;
	}
	put_text(record, FIELD_FUNCTION, at->function);
	put_text(record, FIELD_FILE, at->file);
	put_number(record, FIELD_LINE, at->line);
	if (at->inlined_at != NULL) {
		while (at->inlined_at != NULL)
			at = at->inlined_at;
		put_text(record, FIELD_INLINED_IN, at->function);
		put_text(record, FIELD_INLINED_FILE, at->file);
		put_number(record, FIELD_INLINED_LINE, at->line);
	}
	keep_fragment(fragment, record, start);
}

static void
put_edge(struct record *record, struct fragment *fragment,
    const struct mt_edge *edge)
{
	size_t start = record->out->len;

	if (fragment->text != NULL) {
		put_fragment(record, fragment);
	} else if (edge != NULL) {
		put_text(record, FIELD_FROM, edge->from->name);
		put_text(record, FIELD_TO, edge->to->name);
		put_number(record, FIELD_TO_LINE, edge->to->position->line);
		keep_fragment(fragment, record, start);
	}
}

static void
put_result(struct record *record, const struct mt_batch *batch,
    const struct mt_event *event)
{
	struct mt_value value;

	if (mt_result(batch, event, &value)) {
		begin_field(record, FIELD_VALUE);
		put_quote(record);
		text_value_hex(record->out, &value);
		put_quote(record);
	}
}

static void
put_time(struct record *record, const struct mt_event *event)
{
	if (event->flags & MT_HAS_TIME)
		put_number(record, FIELD_TIME, event->time);
}

static void
append_json_value(
    GString *out, const char *before, const struct mt_value *value)
{
	g_string_append(out, before);
	text_literal(out, "\"");
	text_value_hex(out, value);
	text_literal(out, "\"");
}

static void
put_arguments(struct record *record, const struct mt_batch *batch,
    const struct mt_event *event)
{
	g_autoptr(GString) list = g_string_new("[");
	struct mt_value value;

	for (size_t n = 0; mt_operand(batch, event, n, &value); n++)
		append_json_value(list, n == 0 ? "" : ",", &value);
	put_list(record, FIELD_ARGS, g_string_append_c(list, ']'));
}

static void
put_operands(struct record *record, const struct mt_batch *batch,
    const struct mt_event *event)
{
	g_autoptr(GString) list = g_string_new("[");
	struct mt_value value;

	for (size_t n = 0; mt_operand(batch, event, n, &value); n++) {
		g_string_append(list, n == 0 ? "{\"type\":" : ",{\"type\":");
		text_json(list, value.type);
		append_json_value(list, ",\"value\":", &value);
		if (mt_pointee(batch, event, n, &value))
			append_json_value(list, ",\"pointee\":", &value);
		text_literal(list, "}");
	}
	put_list(record, FIELD_OPERANDS, g_string_append_c(list, ']'));
}

static void
put_access(struct record *record, const struct mt_batch *batch,
    const struct mt_event *event)
{
	uint64_t pc = mt_pc(batch, event);

	put_hex(record, FIELD_ADDRESS, event->address);
	put_number(record, FIELD_SIZE, event->size);
	put_result(record, batch, event);
	if (pc != 0)
		put_hex(record, FIELD_PC, pc);
	put_flag(record, FIELD_ATOMIC, event->flags & MT_ATOMIC);
	put_flag(record, FIELD_UNCERTAIN, event->flags & MT_UNCERTAIN);
}

static void
put_sync(struct record *record, const struct mt_site *site,
    const struct mt_event *event)
{
	put_hex(record, FIELD_ADDRESS, event->address);
	put_time(record, event);
	put_word(record, FIELD_OP, mt_sync_name(event->code));
	if (site->order != MT_NOT_ATOMIC)
		put_word(record, FIELD_ORDER, mt_order_name(site->order));
}

static void
put_details(struct event_records *records, struct record *record,
    const struct mt_batch *batch, const struct mt_event *event)
{
	const struct mt_site *site = records->program->sites[event->site];

	switch (event->kind) {
	case MT_LOAD:
	case MT_STORE:
		put_access(record, batch, event);
		break;
	case MT_BRANCH:
		put_edge(record, &records->edges[event->site], site->edge);
		break;
	case MT_ENTER:
		put_time(record, event);
		if (event->flags & MT_HAS_DATA)
			put_arguments(record, batch, event);
		break;
	case MT_LEAVE:
		put_result(record, batch, event);
		put_time(record, event);
		put_word(record, FIELD_HOW, mt_how_name(event->code));
		break;
	case MT_ALLOC:
		put_hex(record, FIELD_ADDRESS, event->address);
		put_number(record, FIELD_SIZE, event->size);
		break;
	case MT_FREE:
		put_hex(record, FIELD_ADDRESS, event->address);
		break;
	case MT_OP:
		put_result(record, batch, event);
		put_text(record, FIELD_OPCODE, site->name);
		put_operands(record, batch, event);
		put_text(record, FIELD_TEXT, site->text);
		break;
	case MT_SELECT:
		put_hex(record, FIELD_VALUE, event->address);
		break;
	case MT_SYNC:
		put_sync(record, site, event);
		break;
	case MT_SIGNAL:
		if (event->flags & MT_HAS_ADDRESS)
			put_hex(record, FIELD_ADDRESS, event->address);
		put_number(record, FIELD_SIGNAL, event->code);
		break;
	case MT_EXTERNAL:
		break;
	case MT_MARK:
		put_text(record, FIELD_LABEL, mt_label(batch, event));
		break;
	default:
		put_word(record, FIELD_WHY, mt_why_name(event->code));
	}
}

void
event_records_add(struct event_records *records, const struct mt_batch *batch,
    const struct mt_event *event)
{
	struct record record = {records->out, records->syntax, FIELD_KIND};
	char name[MT_NAME_SIZE];

	if (batch->thread != records->thread ||
	    batch->process != records->process) {
		clear_fragments(
		    records->openings, G_N_ELEMENTS(records->openings));
		records->process = batch->process;
		records->thread = batch->thread;
	}
	put_opening(
	    &record, &records->openings[event->kind], batch, event->kind);
	put_place(&record, &records->places[event->site],
	    records->program->sites[event->site]->position);
	put_details(records, &record, batch, event);
	put_word(&record, FIELD_EVENT,
	    mt_event_name(batch->process, mt_event_id(batch, event), name));
	if (event->kind == MT_EXTERNAL)
		put_text(&record, FIELD_CALLEE,
		    site_callee(records->program->sites[event->site]));
	if (record.syntax == SYNTAX_JSON)
		text_literal(record.out, "}\n");
	else if (record.syntax == SYNTAX_CSV)
		text_literal(begin_field(&record, FIELD_COUNT - 1), "\n");
	else
		begin_field(&record, FIELD_COUNT - 1);
}

struct event_records *
event_records_new(
    const struct mt_program *program, enum record_syntax syntax, GString *out)
{
#define FIELD_TITLE(upper, lower, type) "," #lower
	static const char header[] = FIELDS(FIELD_TITLE) "\n";
	struct event_records *records = g_new(struct event_records, 1);

	*records = (struct event_records){.program = program,
	    .out = out,
	    .syntax = syntax,
	    .places = g_new0(struct fragment, site_capacity(program)),
	    .edges = g_new0(struct fragment, site_capacity(program))};
	if (syntax == SYNTAX_CSV)
		g_string_append(out, &header[1]);
	return records;
}

void
event_records_free(struct event_records *records)
{
	clear_fragments(records->openings, G_N_ELEMENTS(records->openings));
	clear_fragments(records->places, records->program->site_count);
	clear_fragments(records->edges, records->program->site_count);
	g_free(records->places);
	g_free(records->edges);
	g_free(records);
}
