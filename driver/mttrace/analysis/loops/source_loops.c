#include "analysis/loops/source_loops.h"

#include "input/source_paths.h"

#define ACCESS_KINDS (MT_TRACE_MEM | MT_TRACE_LIBC)

static struct source_loop *
row_of(struct keyed_records *rows, const struct loop *loop)
{
	const struct mt_position *at = loop->about->position;
	/* Code with no lines has only its blocks to tell loops apart. */
	const void *place = at->line == 0 || at->column == 0 ?
	    loop->about->header :
	    GSIZE_TO_POINTER((size_t)at->line << 32 | at->column);
	struct source_loop *row = records_find(rows,
	    (struct record_key){
		g_intern_string(at->function), position_path(at), place});

	if (row->position == NULL)
		*row = (struct source_loop){row->key, at, .depth = UINT_MAX,
		    .fewest = UINT64_MAX,
		    .carried = g_array_new(0, 0, sizeof(struct dependence)),
		    .strides = g_ptr_array_new(), .register_names = "",
		    .is_described = true};
	return row;
}

static void
add_copy(struct source_loop *row, const struct loop *loop)
{
	const struct mt_loop *about = loop->about;

	if (about->depth < row->depth) {
		row->depth = about->depth;
		row->parent = about->parent ? about->parent->position : NULL;
	}
	row->entries += loop->entries;
	row->iterations += loop->iterations;
	row->repeats += loop->repeats;
	row->fewest = MIN(row->fewest, loop->fewest);
	row->most = MAX(row->most, loop->most);
	row->is_widened |= about->is_widened;
	row->is_described &= about->is_described;
	row->register_count = MAX(row->register_count, about->register_count);
	if (strlen(about->register_names) > strlen(row->register_names))
		row->register_names = about->register_names;
}

static int
compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int
compare_lines(const struct mt_site *a, const struct mt_site *b)
{
	int order =
	    strcmp(position_path(a->position), position_path(b->position));

	return order != 0 ?
	    order :
	    compare_numbers(a->position->line, b->position->line);
}

static int
compare_ends(const void *first, const void *second)
{
	const struct dependence *a = first, *b = second;
	int order =
	    strcmp(object_field_name(a->data), object_field_name(b->data));

	if (order == 0)
		order = compare_lines(a->store, b->store);
	return order != 0 ? order : compare_lines(a->load, b->load);
}

static int
compare_counts(const void *first, const void *second)
{
	const struct dependence *a = first, *b = second;

	return compare_numbers(b->count, a->count);
}

/* Joins the dependences that have the same variable and lines. */
static void
merge_dependences(GArray *carried)
{
	struct dependence *all = (struct dependence *)carried->data;
	unsigned kept = 0;

	g_array_sort(carried, compare_ends);
	for (unsigned i = 0; i < carried->len; i++) {
		if (kept == 0 || compare_ends(&all[kept - 1], &all[i]) != 0) {
			all[kept++] = all[i];
			continue;
		}
		struct dependence *sum = &all[kept - 1];

		sum->count += all[i].count;
		sum->nearest = MIN(sum->nearest, all[i].nearest);
		sum->farthest = MAX(sum->farthest, all[i].farthest);
		sum->is_exact &= all[i].is_exact;
	}
	g_array_sort(g_array_set_size(carried, kept), compare_counts);
}

static enum independence
judge(const struct source_loop *row, const struct mt_program *program)
{
	if (!row->is_described)
		return TURNS_UNKNOWN;
	if (row->carried->len != 0 || row->register_count != 0)
		return TURNS_DEPENDENT;
	return row->most > 1 &&
		(program->kinds & ACCESS_KINDS) == ACCESS_KINDS ?
	    TURNS_INDEPENDENT :
	    TURNS_UNKNOWN;
}

static int
compare_rows(const void *first, const void *second)
{
	const struct source_loop *const *a = first, *const *b = second;

	return compare_numbers((*b)->iterations, (*a)->iterations);
}

static bool
is_wanted(const struct loop_analysis *analysis, const struct loop *loop)
{
	return loop->entries != 0 &&
	    position_passes(analysis->session->request, loop->about->position);
}

static void
add_findings(struct keyed_records *rows, struct loop_analysis *analysis)
{
	g_autoptr(GPtrArray) carried = dependences_list(analysis->dependences);

	for (unsigned i = 0; i < carried->len; i++) {
		const struct dependence *dependence = carried->pdata[i];

		if (is_wanted(analysis, dependence->loop))
			g_array_append_vals(
			    row_of(rows, dependence->loop)->carried, dependence,
			    1);
	}
	for (size_t i = 0; i < analysis->session->program->site_count; i++) {
		struct stride *stride = &analysis->strides[i];

		if (stride->count != 0 && is_wanted(analysis, stride->loop))
			g_ptr_array_add(
			    row_of(rows, stride->loop)->strides, stride);
	}
}

struct keyed_records *
source_loops_new(struct loop_analysis *analysis)
{
	struct keyed_records *rows = records_new(sizeof(struct source_loop));
	const GPtrArray *loops = analysis->nests->loops;

	for (unsigned i = 0; i < loops->len; i++)
		if (is_wanted(analysis, loops->pdata[i]))
			add_copy(
			    row_of(rows, loops->pdata[i]), loops->pdata[i]);
	add_findings(rows, analysis);
	for (unsigned i = 0; i < rows->records->len; i++) {
		struct source_loop *row = rows->records->pdata[i];

		merge_dependences(row->carried);
		row->independence = judge(row, analysis->session->program);
	}
	g_ptr_array_sort(rows->records, compare_rows);
	return rows;
}

void
source_loops_free(struct keyed_records *rows)
{
	for (unsigned i = 0; i < rows->records->len; i++) {
		struct source_loop *row = rows->records->pdata[i];

		g_array_unref(row->carried);
		g_ptr_array_unref(row->strides);
	}
	records_free(rows);
}
