#include "analysis/cache/heat_map.h"

#include "state/extent.h"

#define LINE_SHIFT 6
#define RECENT_ROWS 1024

/* Votes are a sample: so many for each column, or one for every touch. */
#define VOTES_SHIFT 7

struct heat {
	struct analysis analysis;
	const struct mt_program *program;
	struct object_map *objects; /* The state's. */
	struct heat_grid *busiest;

	struct heat_grid *grid; /* Of the process that is being read. */
	GHashTable *by_number;
	struct heat_row *recent[RECENT_ROWS];
	uint64_t next_vote;
	GRand *random;
};

static void
vote_add(struct vote *vote, struct vote more)
{
	if (vote->leader == more.leader)
		vote->lead += more.lead;
	else if (vote->leader != NULL && vote->lead >= more.lead)
		vote->lead -= more.lead;
	else if (more.leader != NULL)
		*vote = (struct vote){more.leader, more.lead - vote->lead};
}

static struct heat_grid *
grid_new(const struct mt_process *process)
{
	struct heat_grid *grid = g_new0(struct heat_grid, 1);

	grid->process = process;
	grid->row_shift = LINE_SHIFT;
	grid->rows = g_ptr_array_new_with_free_func(g_free);
	return grid;
}

static void
grid_free(struct heat_grid *grid)
{
	g_ptr_array_unref(grid->rows);
	g_free(grid);
}

static void
forget_rows(struct heat *heat)
{
	g_hash_table_remove_all(heat->by_number);
	memset(heat->recent, 0, sizeof(heat->recent));
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	struct heat *heat = (struct heat *)analysis;
	struct heat_grid *lesser = heat->grid;

	if (heat->grid->touches > heat->busiest->touches) {
		lesser = heat->busiest;
		heat->busiest = heat->grid;
	}
	grid_free(lesser);
	heat->grid = grid_new(process);
	heat->next_vote = 0;
	forget_rows(heat);
}

static void
merge_columns(struct heat_grid *grid)
{
	for (size_t from = 1; from < HEAT_COLUMNS; from++) {
		for (size_t n = 0; n < grid->rows->len; n++) {
			struct heat_row *row = grid->rows->pdata[n];

			row->touches[from / 2] += row->touches[from];
			row->touches[from] = 0;
		}
		vote_add(&grid->functions[from / 2], grid->functions[from]);
		grid->functions[from] = (struct vote){0};
	}
	grid->column_shift++;
}

static void
merge_rows(struct heat *heat)
{
	GPtrArray *rows = heat->grid->rows;

	forget_rows(heat);
	heat->grid->row_shift++;
	for (size_t n = rows->len; n-- > 0;) {
		struct heat_row *row = rows->pdata[n];
		void *number = (void *)(row->number /= 2);
		struct heat_row *twin =
		    g_hash_table_lookup(heat->by_number, number);

		if (twin == NULL) {
			g_hash_table_insert(heat->by_number, number, row);
			continue;
		}
		for (size_t column = 0; column < HEAT_COLUMNS; column++)
			twin->touches[column] += row->touches[column];
		vote_add(&twin->object, row->object);
		g_ptr_array_remove_index_fast(rows, n);
	}
}

static const struct object *
object_at(struct heat *heat, uint64_t address)
{
	struct place place;

	object_map_find(heat->objects, address, &place);
	return place.object;
}

static __attribute__((noinline)) struct heat_row *
find_row(struct heat *heat, uint64_t address)
{
	uint64_t number = address >> heat->grid->row_shift;
	struct heat_row *row =
	    g_hash_table_lookup(heat->by_number, (void *)number);

	if (row == NULL && heat->grid->rows->len == HEAT_ROWS) {
		merge_rows(heat);
		return find_row(heat, address);
	}
	if (row == NULL) {
		row = g_new0(struct heat_row, 1);
		row->number = number;
		row->object.leader = object_at(heat, address);
		g_ptr_array_add(heat->grid->rows, row);
		g_hash_table_insert(heat->by_number, (void *)number, row);
	}
	return heat->recent[number % RECENT_ROWS] = row;
}

/* The intervals are random, so as not to keep in step with a loop. */
static __attribute__((noinline)) void
cast_votes(
    struct heat *heat, struct heat_row *row, uint64_t address, uint32_t site)
{
	struct heat_grid *grid = heat->grid;
	const char *function = heat->program->sites[site]->position->function;
	uint64_t weight =
	    MAX(1, UINT64_C(1) << grid->column_shift >> VOTES_SHIFT);

	vote_add(&row->object, (struct vote){object_at(heat, address), weight});
	vote_add(&grid->functions[grid->touches >> grid->column_shift],
	    (struct vote){g_intern_string(function), weight});
	heat->next_vote =
	    grid->touches + 1 + g_rand_int(heat->random) % (2 * weight - 1);
}

static inline void
touch(struct heat *heat, uint64_t address, uint32_t site)
{
	struct heat_grid *grid = heat->grid;
	uint64_t number = address >> grid->row_shift;
	struct heat_row *row = heat->recent[number % RECENT_ROWS];

	if (row == NULL || row->number != number)
		row = find_row(heat, address);
	if (grid->touches >> grid->column_shift == HEAT_COLUMNS)
		merge_columns(grid);
	if (grid->touches == heat->next_vote)
		cast_votes(heat, row, address, site);
	row->touches[grid->touches++ >> grid->column_shift]++;
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct heat *heat = (struct heat *)analysis;

	heat->objects = state->objects;
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (!is_access(event) || !span->passes[event->site])
			continue;

		struct extent extent = extent_of(event, LINE_SHIFT);

		touch(heat, event->address, event->site);
		while (extent.first++ < extent.last)
			touch(heat, extent.first << LINE_SHIFT, event->site);
	}
}

struct heat *
heat_new(const struct mt_program *program)
{
	static const struct analysis_methods methods = {
	    .take = take, .begin_process = begin_process};
	struct heat *heat = g_new0(struct heat, 1);

	heat->analysis = (struct analysis){.methods = &methods,
	    .events = MT_WANT_ACCESSES,
	    .state = STATE_OBJECTS};
	heat->program = program;
	heat->busiest = grid_new(NULL);
	heat->grid = grid_new(NULL);
	heat->by_number = g_hash_table_new(NULL, NULL);
	heat->random = g_rand_new_with_seed(0);
	return heat;
}

void
heat_free(struct heat *heat)
{
	grid_free(heat->busiest);
	grid_free(heat->grid);
	g_hash_table_unref(heat->by_number);
	g_rand_free(heat->random);
	g_free(heat);
}

struct analysis *
heat_analysis(struct heat *heat)
{
	return &heat->analysis;
}

static int
compare_rows(const void *left, const void *right)
{
	const struct heat_row *const *a = left, *const *b = right;

	return ((*a)->number > (*b)->number) - ((*a)->number < (*b)->number);
}

const struct heat_grid *
heat_finish(struct heat *heat)
{
	begin_process(&heat->analysis, NULL);
	g_ptr_array_sort(heat->busiest->rows, compare_rows);
	return heat->busiest;
}
