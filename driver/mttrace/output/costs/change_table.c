#include "output/costs/change_table.h"

#include "input/source_paths.h"
#include "input/source_text.h"
#include "output/costs/cache_table.h"

#define MEASURE_COLUMN(key) {key, NULL, COLUMN_COUNT}
#define MEASURE_COLUMNS(run)                                                  \
	MEASURE_COLUMN(run ".instructions"), MEASURE_COLUMN(run ".accesses"), \
	    MEASURE_COLUMN(run ".branches"),                                  \
	    MEASURE_COLUMN(run ".allocations"),                               \
	    MEASURE_COLUMN(run ".l1_misses"),                                 \
	    MEASURE_COLUMN(run ".llc_misses")

/* clang-format off */
#define GROWTH_COLUMNS \
	{NULL, "before", COLUMN_COUNT}, \
	{NULL, "after", COLUMN_COUNT}, \
	{NULL, "change", COLUMN_CHANGE}, \
	{NULL, "", COLUMN_GROWTH}
/* clang-format on */

const char *const measure_names[MEASURE_COUNT + 1] = {"instructions",
    "accesses", "branches", "allocations", "l1_misses", "llc_misses", NULL};

static void
add_measures(
    struct table *table, const struct measures costs[RUN_COUNT], unsigned known)
{
	for (int run = 0; run < RUN_COUNT; run++)
		for (int measure = 0; measure < MEASURE_COUNT; measure++)
			table_number_if(table, known >> measure & 1,
			    costs[run].of[measure]);
}

static void
add_growth(struct table *table, const struct measures costs[RUN_COUNT],
    enum measure measure)
{
	table_number(table, costs[RUN_BEFORE].of[measure]);
	table_number(table, costs[RUN_AFTER].of[measure]);
	table_number(table, growth_of(costs, measure));
	table_real(table, growth_share(costs, measure));
}

struct table *
change_summary_table(const struct change_view *view)
{
	static const struct column columns[] = {
	    {NULL, "", COLUMN_TEXT}, GROWTH_COLUMNS};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (int measure = 0; measure < MEASURE_COUNT; measure++) {
		if (view->measures >> measure & 1) {
			table_text(table, measure_names[measure]);
			add_growth(table, view->totals, measure);
		}
	}
	return table;
}

struct table *
change_fact_table(const struct change_view *view)
{
	static const struct column columns[] = {MEASURE_COLUMNS("before"),
	    MEASURE_COLUMNS("after"), {"measure", NULL, COLUMN_TEXT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	add_measures(table, view->totals, view->measures);
	table_text(table, measure_names[view->measure]);
	return table;
}

static struct table *
new_row_table(unsigned keys)
{
	bool code = keys & MISS_BY_CODE, line = keys & MISS_BY_PLACE;
	bool object = keys & MISS_BY_OBJECT, field = keys & MISS_BY_FIELD;
	bool stack = keys & MISS_BY_STACK;
	const struct column columns[] = {GROWTH_COLUMNS,
	    {SHOWN_IF(field, "field"), SHOWN_IF(field, "field"), COLUMN_TEXT},
	    {SHOWN_IF(line, ""), SHOWN_IF(line && !stack, "line"),
		COLUMN_PLACE},
	    {SHOWN_IF(line, "line_before"), NULL, COLUMN_NUMBER},
	    {SHOWN_IF(code && !line, "file"), NULL, COLUMN_TEXT},
	    {SHOWN_IF(code, "function"), SHOWN_IF(code && !stack, "function"),
		COLUMN_FUNCTION},
	    OBJECT_AND_STACK_COLUMNS(object, stack),
	    {NULL, SHOWN_IF(line && !object && !stack, "source"), COLUMN_TEXT},
	    MEASURE_COLUMNS("before"), MEASURE_COLUMNS("after")};

	return table_new(columns, G_N_ELEMENTS(columns));
}

/* The old run's source has usually been edited, which is no cause to warn. */
static const char *
source_text(const struct mt_position *at, enum run run)
{
	const struct source *source;

	if (at == NULL || run == RUN_AFTER)
		return at != NULL ? source_line(at) : NULL;
	source = source_if_unchanged(at);
	return source != NULL ? source_trimmed_line(source, at->line) :
				"(a line of the old source)";
}

/* A row has its names from the new run, unless it is only in the old one. */
static void
add_keys(struct table *table, const struct change_view *view,
    const struct change *change)
{
	enum run run = change->is_in[RUN_AFTER] ? RUN_AFTER : RUN_BEFORE;
	const struct cost_place *place = &change->places[run];
	const struct mt_position *at = place->position;
	const struct mt_position *old = change->places[RUN_BEFORE].position;
	const struct object *object = place->object;

	table_text(table, place->field);
	table_place(table, at);
	table_number_if(table, old != NULL, old != NULL ? old->line : 0);
	table_text(table, at != NULL ? position_file(at) : NULL);
	table_text(table, at != NULL ? at->function : NULL);
	table_text(
	    table, object != NULL ? object_kind_name(object->kind) : NULL);
	table_text(table, object != NULL ? object->name : NULL);
	table_text(table, object != NULL ? object->label : NULL);
	table_stack(table, view->programs[run], place->context, place->site,
	    view->keys);
	table_text(table, source_text(at, run));
}

struct table *
change_row_table(
    const struct change_view *view, const GPtrArray *changes, size_t count)
{
	struct table *table = new_row_table(view->keys);

	for (size_t i = 0; i < count; i++) {
		const struct change *change = changes->pdata[i];

		add_growth(table, change->costs, view->measure);
		add_keys(table, view, change);
		add_measures(table, change->costs,
		    view->measures & measures_by(view->keys));
	}
	return table;
}
