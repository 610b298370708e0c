#include "output/costs/cache_table.h"

#include "base/short_name.h"
#include "input/source_paths.h"
#include "input/source_text.h"
#include "state/calls/own_code.h"

#define STACK_LINES_IN_TEXT 6

#define CAUSE_COLUMNS(has_keys, has_titles, extras)                     \
	{SHOWN_IF(has_keys, "first_touch_misses"),                      \
	    SHOWN_IF(has_titles, "first touch"), COLUMN_COUNT},         \
	    {SHOWN_IF(has_keys, "capacity_misses"),                     \
		SHOWN_IF(has_titles, "capacity"), COLUMN_COUNT},        \
	    {SHOWN_IF(has_keys, "conflict_misses"),                     \
		SHOWN_IF(has_titles, "conflict"), COLUMN_COUNT},        \
	{                                                               \
		SHOWN_IF(has_keys, "invalidation_misses"),              \
		    SHOWN_IF((has_titles) && (extras).has_invalidation, \
			"invalidated"),                                 \
		    COLUMN_COUNT                                        \
	}

static const char *const level_names[CACHE_LEVELS] = {"L1", "L2", "LLC"};

static void
table_causes(
    struct table *table, const struct miss_counts *counts, unsigned level)
{
	for (int cause = 0; cause < CAUSE_COUNT; cause++)
		table_number(table, counts->causes[level][cause]);
}

static uint64_t
access_count(const struct miss_counts *counts)
{
	return counts->accesses[MT_LOAD] + counts->accesses[MT_STORE];
}

struct table *
cache_level_table(const struct cache_view *view)
{
	const struct miss_counts *total = &view->total;
	const bool has_rate = view->instructions != 0;
	const struct column columns[] = {{"name", "cache", COLUMN_TEXT},
	    {"size", "size", COLUMN_BYTES}, {"ways", "ways", COLUMN_NUMBER},
	    {"line_size", NULL, COLUMN_BYTES}, {"reads", "reads", COLUMN_COUNT},
	    {"writes", "writes", COLUMN_COUNT},
	    {"read_misses", "read misses", COLUMN_COUNT},
	    {"write_misses", "write misses", COLUMN_COUNT},
	    {"miss_ratio", "missed", COLUMN_SHARE},
	    {SHOWN_IF(has_rate, "mpki"),
		SHOWN_IF(has_rate, "per 1,000 instructions"), COLUMN_REAL},
	    CAUSE_COLUMNS(view->extras.has_causes, false, view->extras)};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (unsigned n = 0; n < CACHE_LEVELS; n++) {
		const uint64_t *seen =
		    n == CACHE_L1 ? total->accesses : total->misses[n - 1];

		table_text(table, level_names[n]);
		table_number(table, view->geometry[n].size);
		table_number(table, view->geometry[n].ways);
		table_number(table, view->geometry[n].line);
		table_number(table, seen[MT_LOAD]);
		table_number(table, seen[MT_STORE]);
		table_number(table, total->misses[n][MT_LOAD]);
		table_number(table, total->misses[n][MT_STORE]);
		table_ratio(table, miss_count(total, n),
		    seen[MT_LOAD] + seen[MT_STORE]);
		table_ratio(
		    table, 1000 * miss_count(total, n), view->instructions);
		table_causes(table, total, n);
	}
	return table;
}

struct table *
level_table(
    const struct cache_geometry *geometry, const struct miss_counts *total)
{
	return cache_level_table(
	    &(struct cache_view){.geometry = geometry, .total = *total});
}

struct table *
cache_cause_table(const struct cache_view *view)
{
	const struct column columns[] = {{NULL, "misses in", COLUMN_TEXT},
	    CAUSE_COLUMNS(false, true, view->extras)};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (unsigned n = 0; n < CACHE_LEVELS; n++) {
		table_text(table, level_names[n]);
		table_causes(table, &view->total, n);
	}
	return table;
}

struct table *
cache_tlb_table(const struct cache_view *view)
{
	static const struct column columns[] = {
	    {"tlb.entries", "TLB entries", COLUMN_COUNT},
	    {"tlb.ways", "ways", COLUMN_NUMBER},
	    {"tlb.page_size", "page size", COLUMN_BYTES},
	    {"tlb.misses", "misses", COLUMN_COUNT},
	    {"tlb.miss_ratio", "missed", COLUMN_SHARE}};
	const struct cache_geometry *tlb = &view->extras.tlb;
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	table_number(table, tlb->size / tlb->line);
	table_number(table, tlb->ways);
	table_number(table, tlb->line);
	table_number(table, view->total.tlb_misses);
	table_ratio(table, view->total.tlb_misses, access_count(&view->total));
	return table;
}

static struct table *
new_row_table(const struct cache_view *view)
{
	const unsigned keys = view->keys;
	bool code = keys & MISS_BY_CODE, line = keys & MISS_BY_PLACE;
	bool object = keys & MISS_BY_OBJECT, field = keys & MISS_BY_FIELD;
	bool stack = keys & MISS_BY_STACK, all = (keys & MISS_BY_DETAIL) == 0;
	bool tlb = view->extras.tlb.size != 0, causes = view->extras.has_causes;
	const struct column columns[] = {{"misses", "L1 misses", COLUMN_COUNT},
	    {"share", "share", COLUMN_SHARE}, {"l2_misses", "L2", COLUMN_COUNT},
	    {"llc_misses", "LLC", COLUMN_COUNT},
	    {"read_misses", NULL, COLUMN_COUNT},
	    {"write_misses", NULL, COLUMN_COUNT},
	    {SHOWN_IF(all, "reads"), NULL, COLUMN_COUNT},
	    {SHOWN_IF(all, "writes"), NULL, COLUMN_COUNT},
	    {SHOWN_IF(all, "miss_ratio"), SHOWN_IF(all, "missed"),
		COLUMN_SHARE},
	    {SHOWN_IF(tlb, "tlb_misses"), SHOWN_IF(tlb, "TLB"), COLUMN_COUNT},
	    CAUSE_COLUMNS(causes, causes, view->extras),
	    {SHOWN_IF(field, "field"), SHOWN_IF(field, "field"), COLUMN_TEXT},
	    {SHOWN_IF(line, ""), SHOWN_IF(line && !stack, "line"),
		COLUMN_PLACE},
	    {SHOWN_IF(code && !line, "file"), NULL, COLUMN_TEXT},
	    {SHOWN_IF(code, "function"),
		SHOWN_IF(keys & MISS_BY_FUNCTION && !stack, "function"),
		COLUMN_FUNCTION},
	    OBJECT_AND_STACK_COLUMNS(object, stack),
	    {NULL, SHOWN_IF(line && !object && !stack, "source"), COLUMN_TEXT}};

	return table_new(columns, G_N_ELEMENTS(columns));
}

static void
add_stack(struct table *table, const GPtrArray *positions, unsigned keys,
    bool is_for_people)
{
	g_autoptr(GString) text = g_string_new(NULL);
	size_t left = is_for_people ? STACK_LINES_IN_TEXT : MISS_STACK_LINES;

	for (unsigned n = 0; positions != NULL && n < positions->len; n++) {
		const struct mt_position *at = positions->pdata[n];
		const char *slash = strrchr(at->file, '/');

		if (keys & MISS_IN_OWN_CODE && position_in_own_code(at) != at &&
		    (text->len != 0 || n + 1 < positions->len))
			continue;
		g_string_append(text, text->len != 0 ? " < " : "");
		if (left-- == 0) {
			g_string_append(text, "...");
			break;
		}
		name_function(text, at->function,
		    is_for_people ? MAX_NAME_WIDTH : SIZE_MAX);
		g_string_append_printf(text, " (%s:%u)",
		    is_for_people && slash != NULL ? slash + 1 : at->file,
		    at->line);
	}
	table_text(table, text->str);
}

void
table_stack(struct table *table, const struct mt_program *program,
    const struct context *context, uint32_t site, unsigned keys)
{
	g_autoptr(GPtrArray) positions = keys & MISS_BY_STACK ?
	    context_innermost_positions(
		program, context, site, MISS_STACK_LINES + 1) :
	    NULL;

	add_stack(table, positions, keys, false);
	add_stack(table, positions, keys, true);
}

static void
add_counts(struct table *table, const struct miss_row *row, uint64_t all_misses)
{
	const struct miss_counts *counts = &row->counts;
	uint64_t misses = miss_count(counts, CACHE_L1);

	table_number(table, misses);
	table_ratio(table, misses, all_misses);
	table_number(table, miss_count(counts, CACHE_L2));
	table_number(table, miss_count(counts, CACHE_LLC));
	table_number(table, counts->misses[CACHE_L1][MT_LOAD]);
	table_number(table, counts->misses[CACHE_L1][MT_STORE]);
	table_number(table, counts->accesses[MT_LOAD]);
	table_number(table, counts->accesses[MT_STORE]);
	table_ratio(
	    table, misses, row->lacks_accesses ? 0 : access_count(counts));
	table_number(table, counts->tlb_misses);
	table_causes(table, counts, CACHE_L1);
}

static void
add_keys(struct table *table, const struct cache_view *view,
    const struct miss_row *row)
{
	const struct mt_position *at = row->position;

	table_text(table, row->field != NULL ? row->field : "");
	table_place(table, at);
	table_text(table, at != NULL ? position_file(at) : "");
	table_text(table, at != NULL ? at->function : "");
	table_text(table,
	    row->object != NULL ? object_kind_name(row->object->kind) : "");
	table_text(table, row->object != NULL ? row->object->name : "");
	table_text(table, row->object != NULL ? row->object->label : "");
	table_stack(table, view->program, row->context, row->site, view->keys);
	table_text(table, at != NULL ? source_line(at) : "");
}

struct table *
cache_row_table(const struct cache_view *view, const GArray *rows)
{
	struct table *table = new_row_table(view);

	for (unsigned n = 0; n < rows->len; n++) {
		const struct miss_row *row =
		    &g_array_index(rows, struct miss_row, n);

		add_counts(table, row, miss_count(&view->total, CACHE_L1));
		add_keys(table, view, row);
	}
	return table;
}
