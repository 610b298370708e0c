#include "output/costs/loop_tables.h"

#include <inttypes.h>

#include "base/text.h"
#include "input/source_paths.h"

#define SHOWN_FOR_A_LOOP 4

static void
append_json_place(GString *out, const char *prefix, const struct mt_site *site)
{
	g_string_append_printf(out, ",\"%sfile\":", prefix);
	text_json(out, position_file(site->position));
	g_string_append_printf(
	    out, ",\"%sline\":%u", prefix, site->position->line);
}

static void
begin_json_item(GString *out, const struct object_field *data)
{
	g_string_append(
	    out, out->len == 1 ? "{\"variable\":" : ",{\"variable\":");
	text_json(out, object_field_name(data));
}

static void
add_carried_cell(struct table *table, const GArray *carried)
{
	g_autoptr(GString) out = g_string_new("[");

	for (unsigned i = 0; i < carried->len; i++) {
		const struct dependence *item =
		    &g_array_index(carried, struct dependence, i);

		begin_json_item(out, item->data);
		append_json_place(out, "store_", item->store);
		append_json_place(out, "load_", item->load);
		g_string_append_printf(out,
		    ",\"count\":%" PRIu64 ",\"distance\":%" PRIu64
		    ",\"max_distance\":%" PRIu64 ",\"exact\":%s}",
		    item->count, item->nearest, item->farthest,
		    item->is_exact ? "true" : "false");
	}
	table_text(table, g_string_append_c(out, ']')->str);
}

static void
add_strides_cell(struct table *table, const GPtrArray *strides)
{
	g_autoptr(GString) out = g_string_new("[");

	for (unsigned i = 0; i < strides->len; i++) {
		const struct stride *item = strides->pdata[i];

		begin_json_item(out, item->data);
		append_json_place(out, "", item->site);
		g_string_append_printf(out,
		    ",\"kind\":\"%s\",\"count\":%" PRIu64 ",\"stride\":",
		    mt_kind_name(item->site->kind), item->count);
		g_string_append_printf(out,
		    stride_is_regular(item) ? "%" PRId64 "}" : "null}",
		    item->bytes);
	}
	table_text(table, g_string_append_c(out, ']')->str);
}

/* "yes", or the first thing that orders the iterations. */
static char *
verdict(const struct source_loop *loop)
{
	const struct dependence *first =
	    (struct dependence *)loop->carried->data;

	if (loop->independence != TURNS_DEPENDENT)
		return g_strdup(loop->independence == TURNS_INDEPENDENT ?
			"yes" :
			"unknown");
	if (loop->carried->len != 0)
		return g_strconcat(
		    "no: ", object_field_name(first->data), NULL);
	return *loop->register_names == '\0' ?
	    g_strdup("no: a value in a register") :
	    g_strdup_printf("no: %s (register)", loop->register_names);
}

static void
add_loop(struct table *table, const struct source_loop *loop, bool is_for_text)
{
	g_autofree char *words = verdict(loop);

	table_number(table, loop->iterations);
	table_number(table, loop->entries);
	table_number(table, loop->fewest);
	table_number(table, loop->most);
	table_number(table, loop->depth);
	table_text(table, loop->position->function);
	table_place(table, loop->position);
	table_place(table, loop->parent);
	table_text(table, words);
	table_number_if(table, loop->independence != TURNS_UNKNOWN,
	    loop->independence == TURNS_INDEPENDENT);
	table_number_if(table, loop->is_described, loop->is_widened);
	table_number_if(table, loop->is_described, loop->register_count);
	table_text(table, loop->register_names);
	if (is_for_text) {
		table_blank(table);
		table_blank(table);
	} else {
		add_carried_cell(table, loop->carried);
		add_strides_cell(table, loop->strides);
	}
}

struct table *
loop_table(const GPtrArray *loops, bool is_for_text)
{
	static const struct column columns[] = {
	    {"iterations", "iterations", COLUMN_COUNT},
	    {"entries", "entries", COLUMN_COUNT},
	    {"min_trip", "fewest", COLUMN_COUNT},
	    {"max_trip", "most", COLUMN_COUNT},
	    {"depth", "depth", COLUMN_NUMBER},
	    {"function", "function", COLUMN_FUNCTION},
	    {"", "loop", COLUMN_PLACE},
	    {"parent_", NULL, COLUMN_PLACE},
	    {NULL, "parallel", COLUMN_TEXT},
	    {"parallel", NULL, COLUMN_BOOLEAN},
	    {"widened", NULL, COLUMN_BOOLEAN},
	    {"carried_in_registers", NULL, COLUMN_NUMBER},
	    {"register_variables", NULL, COLUMN_TEXT},
	    {"carried", NULL, COLUMN_JSON},
	    {"accesses", NULL, COLUMN_JSON},
	};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (unsigned i = 0; i < loops->len; i++)
		add_loop(table, loops->pdata[i], is_for_text);
	return table;
}

static void
add_dependence(struct table *table, const struct source_loop *loop,
    const struct dependence *item)
{
	g_autoptr(GString) distance = g_string_new(NULL);

	text_count(distance, item->nearest);
	if (item->farthest != item->nearest)
		text_count(g_string_append(distance, " to "), item->farthest);
	if (!item->is_exact)
		g_string_append(distance, " or more");
	table_place(table, loop->position);
	table_text(table, object_field_name(item->data));
	table_place(table, item->store->position);
	table_place(table, item->load->position);
	table_text(table, distance->str);
	table_number(table, item->count);
}

struct table *
dependence_table(const GPtrArray *loops, size_t count)
{
	static const struct column columns[] = {{NULL, "loop", COLUMN_PLACE},
	    {NULL, "through", COLUMN_TEXT}, {NULL, "stored at", COLUMN_PLACE},
	    {NULL, "loaded at", COLUMN_PLACE}, {NULL, "distance", COLUMN_TEXT},
	    {NULL, "times", COLUMN_COUNT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (size_t i = 0; i < count; i++) {
		const struct source_loop *loop = loops->pdata[i];

		for (unsigned j = 0;
		    j < MIN(loop->carried->len, SHOWN_FOR_A_LOOP); j++)
			add_dependence(table, loop,
			    &g_array_index(
				loop->carried, struct dependence, j));
	}
	return table;
}

/* Unrolling makes several accesses of one, which text cannot tell apart. */
static bool
looks_the_same(const struct stride *a, const struct stride *b)
{
	return a->data == b->data && a->site->kind == b->site->kind &&
	    a->site->position->line == b->site->position->line &&
	    a->bytes == b->bytes && a->count == b->count;
}

static void
add_strides(struct table *table, const struct source_loop *loop)
{
	const struct stride *last = NULL;

	for (unsigned i = 0, shown = 0;
	    i < loop->strides->len && shown < SHOWN_FOR_A_LOOP; i++) {
		const struct stride *item = loop->strides->pdata[i];
		bool is_regular = stride_is_regular(item);

		if (item->moves == 0 || (is_regular && item->bytes == 0) ||
		    (last != NULL && looks_the_same(item, last)))
			continue;
		last = item;
		g_autofree char *bytes =
		    g_strdup_printf("%+" PRId64 " bytes", item->bytes);

		table_place(table, loop->position);
		table_text(table, mt_kind_name(item->site->kind));
		table_text(table, object_field_name(item->data));
		table_place(table, item->site->position);
		table_text(table, is_regular ? bytes : "irregular");
		table_number(table, item->count);
		shown++;
	}
}

struct table *
stride_table(const GPtrArray *loops, size_t count)
{
	static const struct column columns[] = {{NULL, "loop", COLUMN_PLACE},
	    {NULL, "access", COLUMN_TEXT}, {NULL, "of", COLUMN_TEXT},
	    {NULL, "at", COLUMN_PLACE}, {NULL, "stride", COLUMN_TEXT},
	    {NULL, "times", COLUMN_COUNT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (size_t i = 0; i < count; i++)
		add_strides(table, loops->pdata[i]);
	return table;
}
