#include "output/costs/layout_tables.h"

#include <inttypes.h>

#include "base/text.h"
#include "output/costs/layout_text.h"

static void
table_names(struct table *table, const GPtrArray *names)
{
	g_autoptr(GString) list = g_string_new("[");

	for (unsigned n = 0; n < names->len; n++)
		text_json(
		    g_string_append(list, n > 0 ? ", " : ""), names->pdata[n]);
	table_text(table, g_string_append_c(list, ']')->str);
}

static void
table_members_of(struct table *table, GPtrArray *names)
{
	table_names(table, names);
	g_ptr_array_unref(names);
}

static void
table_member_list(struct table *table, const struct candidate *candidate)
{
	g_autoptr(GString) list = g_string_new("[");

	for (unsigned n = 0; n < candidate->structure->count; n++) {
		const struct structure_member *member =
		    &candidate->structure->members[n];
		const struct member_use *use = &candidate->members[n];

		text_json(g_string_append(
			      list, n > 0 ? ", {\"name\": " : "{\"name\": "),
		    member->name);
		g_string_append_printf(list,
		    ", \"offset\": %" PRIu64 ", \"size\": %" PRIu64
		    ", \"reads\": %" PRIu64 ", \"writes\": %" PRIu64
		    ", \"misses\": %" PRIu64 "}",
		    member->offset, member->size, use->accesses[MT_LOAD],
		    use->accesses[MT_STORE], use->misses);
	}
	table_text(table, g_string_append_c(list, ']')->str);
}

static void
table_together(struct table *table, const struct candidate *candidate)
{
	g_autoptr(GPtrArray) kinds = commonest_visits(candidate);
	g_autoptr(GString) list = g_string_new("[");

	for (unsigned n = 0; n < kinds->len; n++) {
		const struct visit_kind *kind = kinds->pdata[n];
		g_autoptr(GPtrArray) names = names_in_visit(candidate, kind);

		g_string_append(
		    list, n > 0 ? ", {\"members\": [" : "{\"members\": [");
		for (unsigned i = 0; i < names->len; i++)
			text_json(g_string_append(list, i > 0 ? ", " : ""),
			    names->pdata[i]);
		g_string_append_printf(
		    list, "], \"visits\": %" PRIu64 "}", kind->count);
	}
	table_text(table, g_string_append_c(list, ']')->str);
}

static void
add_order(struct table *table, const struct layout_advice *all,
    const struct structure_advice *advice)
{
	const struct structure *structure = advice->candidate.structure;
	struct arrangement *declared = arrangement_new(structure);
	const struct arrangement *advised =
	    advice->order != NULL ? advice->order->arrangement : declared;
	g_autoptr(GString) declaration = g_string_new(NULL);

	table_members_of(table, names_in_order(structure, advised, false));
	table_number(table, all->misses);
	table_number(
	    table, advice->order != NULL ? advice->order->misses : all->misses);
	table_number(table, advised->size);
	text_declaration(declaration, structure, advised, "");
	table_text(table, declaration->str);
	arrangement_free(declared);
}

static void
add_other_advice(struct table *table, const struct structure_advice *advice)
{
	const struct candidate *candidate = &advice->candidate;
	const struct trial *split = advice->split, *align = advice->align;

	table_members_of(table,
	    split != NULL ?
		names_in_order(candidate->structure, split->arrangement, true) :
		g_ptr_array_new());
	table_number_if(
	    table, split != NULL, split != NULL ? split->misses : 0);
	table_number_if(
	    table, align != NULL, align != NULL ? align->alignment : 0);
	table_members_of(table,
	    align != NULL ? names_in_order(candidate->structure,
				align->arrangement, false) :
			    g_ptr_array_new());
	table_number_if(
	    table, align != NULL, align != NULL ? align->misses : 0);
	table_members_of(table, contended_names(candidate));
	table_number(table, advice->contended_accesses);
	table_members_of(table, layout_warnings(candidate));
}

struct table *
layout_table(const struct layout_advice *all)
{
	static const struct column columns[] = {{"type", NULL, COLUMN_TEXT},
	    {"size", NULL, COLUMN_BYTES}, {"", NULL, COLUMN_PLACE},
	    {"own_misses", NULL, COLUMN_COUNT}, {"order", NULL, COLUMN_JSON},
	    {"misses", NULL, COLUMN_COUNT},
	    {"predicted_misses", NULL, COLUMN_COUNT},
	    {"predicted_size", NULL, COLUMN_BYTES},
	    {"declaration", NULL, COLUMN_TEXT},
	    {"split.members", NULL, COLUMN_JSON},
	    {"split.predicted_misses", NULL, COLUMN_COUNT},
	    {"align.to", NULL, COLUMN_BYTES},
	    {"align.order", NULL, COLUMN_JSON},
	    {"align.predicted_misses", NULL, COLUMN_COUNT},
	    {"pad.members", NULL, COLUMN_JSON},
	    {"pad.contended_accesses", NULL, COLUMN_COUNT},
	    {"warnings", NULL, COLUMN_JSON}, {"members", NULL, COLUMN_JSON},
	    {"together", NULL, COLUMN_JSON}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (unsigned n = 0; n < all->structures->len; n++) {
		const struct structure_advice *advice =
		    all->structures->pdata[n];
		const struct mt_type *type = advice->candidate.structure->type;
		struct mt_position definition = type_definition(type);

		table_text(table, type->name);
		table_number(table, type->size);
		table_place(table, type->line != 0 ? &definition : NULL);
		table_number(table, advice->candidate.misses);
		add_order(table, all, advice);
		add_other_advice(table, advice);
		table_member_list(table, &advice->candidate);
		table_together(table, &advice->candidate);
	}
	return table;
}

static void
add_extent(
    struct table *table, uint64_t offset, uint64_t size, uint64_t line_size)
{
	g_autoptr(GString) lines = g_string_new(NULL);

	text_decimal(lines, offset / line_size);
	if (size != 0 && (offset + size - 1) / line_size != offset / line_size)
		text_decimal(g_string_append_c(lines, '-'),
		    (offset + size - 1) / line_size);
	table_number(table, offset);
	table_number(table, size);
	table_text(table, lines->str);
}

static void
add_hole(struct table *table, uint64_t from, uint64_t to, uint64_t line_size)
{
	if (from >= to)
		return;
	add_extent(table, from, to - from, line_size);
	for (int n = 0; n < 4; n++)
		table_blank(table);
	table_text(table, "(hole)");
}

struct table *
member_table(
    const struct layout_advice *all, const struct structure_advice *advice)
{
	static const struct column columns[] = {{NULL, "offset", COLUMN_NUMBER},
	    {NULL, "size", COLUMN_NUMBER}, {NULL, "cache line", COLUMN_TEXT},
	    {NULL, "reads", COLUMN_COUNT}, {NULL, "writes", COLUMN_COUNT},
	    {NULL, "L1 misses", COLUMN_COUNT}, {NULL, "share", COLUMN_SHARE},
	    {NULL, "member", COLUMN_TEXT}};
	const struct structure *structure = advice->candidate.structure;
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	uint64_t end = 0;

	for (unsigned n = 0; n < structure->count; n++) {
		const struct structure_member *member = &structure->members[n];
		const struct member_use *use = &advice->candidate.members[n];

		add_hole(table, end, member->offset, all->line_size);
		add_extent(table, member->offset, member->size, all->line_size);
		table_number(table, use->accesses[MT_LOAD]);
		table_number(table, use->accesses[MT_STORE]);
		table_number(table, use->misses);
		table_ratio(
		    table, use->misses, use->misses != 0 ? all->misses : 0);
		table_text(table,
		    *member->declaration != '\0' &&
			    n >= structure->implicit_count ?
			member->declaration :
			member->name);
		end = MAX(end, member->offset + member->size);
	}
	add_hole(table, end, structure->size, all->line_size);
	return table;
}
