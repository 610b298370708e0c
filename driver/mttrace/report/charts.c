/* The heat map, the miss-ratio curve and the flame graph. */
#include "base/text.h"
#include "report/parts.h"

/* The curve spans these cache sizes at least, with so many points an octave. */
#define FIRST_CACHE 1024
#define MIN_LAST_CACHE (64 << 10)
#define POINTS_PER_OCTAVE 8

/* A narrower frame is too thin to see, even after zooming. */
#define MIN_FRAME_SHARE 1e-4

static void
append_heat_row(
    GString *out, const struct heat_grid *grid, const struct heat_row *row)
{
	const struct object *object = row->object.leader;

	text_literal(out, "\n    {\"address\": \"");
	text_hex(out, row->number << grid->row_shift);
	text_literal(out, "\", \"kind\": ");
	text_json(out, object_kind_name(object->kind));
	text_literal(out, ", \"object\": ");
	text_json(out, object_brief(object));
	text_literal(out, ", \"touches\": [");
	for (size_t column = 0; column < heat_columns(grid); column++) {
		g_string_append(out, column == 0 ? "" : ",");
		text_decimal(out, row->touches[column]);
	}
	text_literal(out, "]}");
}

void
report_heat(GString *out, const struct report_analyses *analyses)
{
	const struct heat_grid *grid = heat_finish(analyses->heat);
	const char *function = "";

	text_literal(out, "{\"pid\": ");
	text_decimal(out, grid->process != NULL ? grid->process->pid : 0);
	text_literal(out, ", \"touches\": ");
	text_decimal(out, grid->touches);
	text_literal(out, ", \"row_bytes\": ");
	text_decimal(out, UINT64_C(1) << grid->row_shift);
	text_literal(out, ", \"functions\": [");
	for (size_t column = 0; column < heat_columns(grid); column++) {
		/* The last column may be too short to have had a vote. */
		if (grid->functions[column].leader != NULL)
			function = grid->functions[column].leader;
		g_string_append(out, column == 0 ? "" : ",");
		text_json(out, report_function(function));
	}
	text_literal(out, "], \"rows\": [");
	for (size_t i = 0; i < grid->rows->len; i++) {
		g_string_append(out, i == 0 ? "" : ",");
		append_heat_row(out, grid, grid->rows->pdata[i]);
	}
	text_literal(out, "]}");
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
	uint64_t most =
	    MAX(2 * totals.distance_limit, MIN_LAST_CACHE / line_size);
	uint64_t misses = totals.touches, counted = 0;

	for (uint64_t lines = MAX(1, FIRST_CACHE / line_size);
	    totals.touches != 0 && lines <= most;
	    lines = next_cache_size(lines)) {
		misses -= reuse_count(analyses->reuse, counted, lines);
		counted = lines;
		table_number(table, lines * line_size);
		table_ratio(table, misses, totals.touches);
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
	    {"depth", NULL, COLUMN_NUMBER}, {"weight", NULL, COLUMN_COUNT}};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));
	g_autoptr(GArray) frames =
	    flame_frames(analyses->flame, MIN_FRAME_SHARE);

	for (size_t i = 0; i < frames->len; i++) {
		const struct flame_frame *frame =
		    &g_array_index(frames, struct flame_frame, i);

		table_text(table, report_function(frame->name));
		table_number(table, frame->depth);
		table_number(table, frame->weight);
	}
	g_string_append_printf(out, "{\"unit\": \"%s\", \"frames\": ",
	    units[flame_unit(analyses->session->program)]);
	report_table(out, table, SIZE_MAX);
	g_string_append_c(out, '}');
}
