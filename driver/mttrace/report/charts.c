/* The heat map, the miss-ratio curve and the flame graph. */
#include "analysis/flow/line_counts.h"
#include "base/text.h"
#include "report/parts.h"

/* The curve spans these cache sizes at least, with so many points an octave. */
#define FIRST_CACHE 1024
#define MIN_LAST_CACHE (64 << 10)

/* A sample says too little about a cache that holds fewer of its lines. */
#define MIN_SAMPLED_LINES 32
#define POINTS_PER_OCTAVE 8

/* A narrower frame is too thin to see, even after zooming. */
#define MIN_FRAME_SHARE 1e-4

/* The strip of functions has parts that are wide enough to read. */
#define STRIP_PARTS 32

/* Cells refer to objects by number, from 1. */
struct object_list {
	GHashTable *numbers;
	struct table *table;
};

static unsigned
object_number(struct object_list *list, const struct object *object)
{
	unsigned number =
	    GPOINTER_TO_UINT(g_hash_table_lookup(list->numbers, object));

	if (number == 0 && object != NULL) {
		table_text(list->table, object_brief(object));
		number = table_rows(list->table);
		g_hash_table_insert(
		    list->numbers, (void *)object, GUINT_TO_POINTER(number));
	}
	return number;
}

static void
append_heat_row(GString *out, const struct heat_grid *grid,
    const struct heat_row *row, struct object_list *objects)
{
	text_literal(out, "\n    {\"address\": \"");
	text_hex(out, row->number << grid->row_shift);
	text_literal(out, "\", \"kind\": ");
	text_json(out, object_kind_name(heat_row_total(row).object->kind));
	text_literal(out, ", \"touches\": [");
	for (size_t column = 0; column < heat_columns(grid); column++) {
		g_string_append(out, column == 0 ? "" : ",");
		text_decimal(out, row->cells[column].touches);
	}
	text_literal(out, "], \"objects\": [");
	for (size_t column = 0; column < heat_columns(grid); column++) {
		const struct heat_cell *cell = &row->cells[column];

		g_string_append(out, column == 0 ? "" : ",");
		g_string_append(out, heat_cell_is_mixed(cell) ? "-" : "");
		text_decimal(out, object_number(objects, cell->object));
	}
	text_literal(out, "]}");
}

static struct table *
strip_table(const struct heat *heat, size_t columns)
{
	static const struct column parts[] = {{"columns", NULL, COLUMN_NUMBER},
	    {"name", NULL, COLUMN_TEXT}, {"share", NULL, COLUMN_SHARE}};
	struct table *table = table_new(parts, G_N_ELEMENTS(parts));
	size_t width = MAX(1, columns / STRIP_PARTS);

	for (size_t first = 0; first < columns; first += width) {
		struct heat_phase phase = heat_phase(heat, first, width);

		table_number(table, MIN(width, columns - first));
		table_text(table,
		    phase.function != NULL ? report_function(phase.function) :
					     "");
		table_real(table, phase.share);
	}
	return table;
}

void
report_heat(GString *out, const struct report_analyses *analyses)
{
	static const struct column name = {"name", NULL, COLUMN_TEXT};
	const struct heat_grid *grid = heat_finish(analyses->heat);
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	struct object_list objects = {numbers, table_new(&name, 1)};

	g_string_append_printf(out,
	    "{\"pid\": %u, \"touches\": %ju, \"row_bytes\": %ju, \"strip\": ",
	    grid->process != NULL ? grid->process->pid : 0,
	    (uintmax_t)grid->touches, (uintmax_t)1 << grid->row_shift);
	report_table(
	    out, strip_table(analyses->heat, heat_columns(grid)), SIZE_MAX);
	text_literal(out, ", \"rows\": [");
	for (size_t i = 0; i < grid->rows->len; i++) {
		g_string_append(out, i == 0 ? "" : ",");
		append_heat_row(out, grid, grid->rows->pdata[i], &objects);
	}
	text_literal(out, "], \"objects\": ");
	report_table(out, objects.table, SIZE_MAX);
	text_literal(out, "}");
}

static uint64_t
next_cache_size(uint64_t lines)
{
	uint64_t octave = UINT64_C(1) << g_bit_nth_msf(lines, -1);

	return lines + MAX(1, octave / POINTS_PER_OCTAVE);
}

void
report_curve(GString *out, const struct report_analyses *analyses)
{
	static const struct column columns[] = {
	    {"bytes", NULL, COLUMN_BYTES}, {"ratio", NULL, COLUMN_SHARE}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	struct reuse_totals totals = reuse_totals(analyses->reuse);
	uint64_t line_size = analyses->geometry[CACHE_L1].line;
	uint64_t period = analyses->line_period;
	uint64_t least = period > 1 ? MIN_SAMPLED_LINES * period :
				      MAX(1, FIRST_CACHE / line_size);
	uint64_t most = MAX(2 * MAX(totals.distance_limit * period, least),
	    MIN_LAST_CACHE / line_size);

	for (uint64_t lines = least; totals.touches != 0 && lines <= most;
	    lines = next_cache_size(lines)) {
		table_number(table, lines * line_size);
		table_real(table, reuse_miss_ratio(analyses->reuse, lines));
	}
	report_table(out, table, SIZE_MAX);
}

void
report_flame(GString *out, const struct report_analyses *analyses)
{
	static const char *const units[] = {
	    [FLAME_ACCESSES] = "accesses",
	    [FLAME_NANOSECONDS] = "nanoseconds",
	    [FLAME_CALLS] = "calls",
	};
	static const struct column columns[] = {{"name", NULL, COLUMN_TEXT},
	    {"depth", NULL, COLUMN_NUMBER}, {"weight", NULL, COLUMN_COUNT},
	    {"library", NULL, COLUMN_BOOLEAN}, LINK_COLUMNS};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	g_autoptr(GArray) frames =
	    flame_frames(analyses->flame, MIN_FRAME_SHARE);
	g_autoptr(GHashTable) lines =
	    busiest_positions(analyses->session->program, analyses->tally);

	for (size_t i = 0; i < frames->len; i++) {
		const struct flame_frame *frame =
		    &g_array_index(frames, struct flame_frame, i);

		table_text(table, report_function(frame->name));
		table_number(table, frame->depth);
		table_number(table, frame->weight);
		table_number(table, frame->is_library);
		table_link(table, g_hash_table_lookup(lines, frame->name));
	}
	g_string_append_printf(out, "{\"unit\": \"%s\", \"frames\": ",
	    units[flame_unit(analyses->session->program)]);
	report_table(out, table, SIZE_MAX);
	g_string_append_c(out, '}');
}
