#include "analysis/cache/heat_map.h"

#include <string.h>

#include "analysis/sampler.h"
#include "base/fingerprint.h"
#include "input/source_paths.h"
#include "state/extent.h"

#define LINE_SHIFT 6
#define RECENT_ROWS 1024

#define MAX_STACKS 16384
#define MAX_CALLS 200 /* Of one stack, that a phase may be named after. */
#define PHASE_SHARE 0.7

struct kept_stack {
	uint64_t touch;
	const struct context *context;
	uint32_t site;
};

struct heat {
	struct sampler sampler;
	const struct mt_program *program;
	struct heat_grid *busiest;

	struct heat_grid *grid; /* Of the process that is being read. */
	GHashTable *by_number;
	struct heat_row *recent[RECENT_ROWS];
};

static void
cell_add(struct heat_cell *cell, struct heat_cell more)
{
	cell->touches += more.touches;
	if (cell->object == more.object) {
		cell->lead += more.lead;
	} else if (cell->object != NULL && cell->lead >= more.lead) {
		cell->lead -= more.lead;
	} else if (more.object != NULL) {
		cell->object = more.object;
		cell->lead = more.lead - cell->lead;
	}
}

static struct heat_grid *
grid_new(const struct mt_process *process)
{
	struct heat_grid *grid = g_new0(struct heat_grid, 1);

	grid->process = process;
	grid->row_shift = LINE_SHIFT;
	grid->rows = g_ptr_array_new_with_free_func(g_free);
	grid->stacks = g_array_new(false, false, sizeof(struct kept_stack));
	return grid;
}

static void
grid_free(struct heat_grid *grid)
{
	g_array_unref(grid->stacks);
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
	forget_rows(heat);
}

static void
merge_columns(struct heat_grid *grid)
{
	for (size_t from = 1; from < HEAT_COLUMNS; from++) {
		for (size_t n = 0; n < grid->rows->len; n++) {
			struct heat_row *row = grid->rows->pdata[n];

			cell_add(&row->cells[from / 2], row->cells[from]);
			row->cells[from] = (struct heat_cell){0};
		}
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
			cell_add(&twin->cells[column], row->cells[column]);
		g_ptr_array_remove_index_fast(rows, n);
	}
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
		g_ptr_array_add(heat->grid->rows, row);
		g_hash_table_insert(heat->by_number, (void *)number, row);
	}
	return heat->recent[number % RECENT_ROWS] = row;
}

static void
touch(struct heat *heat, uint64_t address, const struct object *object)
{
	struct heat_grid *grid = heat->grid;
	uint64_t number = address >> grid->row_shift;
	struct heat_row *row = heat->recent[number % RECENT_ROWS];
	size_t column;

	if (row == NULL || row->number != number)
		row = find_row(heat, address);
	if (grid->touches >> grid->column_shift == HEAT_COLUMNS)
		merge_columns(grid);
	column = grid->touches++ >> grid->column_shift;
	cell_add(&row->cells[column], (struct heat_cell){object, 1, 1});
}

/* The choice is random, so as not to keep in step with a loop. */
static bool
keeps_stack(const struct heat_grid *grid, uint64_t touch)
{
	return fingerprint_number(0, touch) %
	    (UINT64_C(1) << grid->stack_shift) ==
	    0;
}

static void
keep_stack(struct heat_grid *grid, const struct context *context, uint32_t site)
{
	struct kept_stack stack = {grid->touches, context, site}, *stacks;
	size_t kept = 0;

	g_array_append_val(grid->stacks, stack);
	if (grid->stacks->len < MAX_STACKS)
		return;
	grid->stack_shift++;
	stacks = (struct kept_stack *)grid->stacks->data;
	for (size_t i = 0; i < grid->stacks->len; i++)
		if (keeps_stack(grid, stacks[i].touch))
			stacks[kept++] = stacks[i];
	g_array_set_size(grid->stacks, kept);
}

/* Every large access is picked, so its lines are sampled instead. */
static void
take_access(
    struct heat *heat, const struct mt_event *access, struct state *state)
{
	struct extent extent = extent_of(access, LINE_SHIFT);
	uint64_t step =
	    access->size >= heat->sampler.large ? heat->sampler.period : 1;
	struct place place;

	object_map_find(state->objects, access->address, &place);
	for (uint64_t line = extent.first; line <= extent.last; line += step) {
		if (keeps_stack(heat->grid, heat->grid->touches))
			keep_stack(
			    heat->grid, state_context(state), access->site);
		touch(heat, line << LINE_SHIFT, place.object);
	}
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	for (size_t i = 0; i < span->count; i++)
		take_access((struct heat *)analysis, &span->events[i], state);
}

struct heat *
heat_new(const struct mt_program *program, uint32_t period)
{
	static const struct analysis_methods methods = {
	    .take = take, .begin_process = begin_process, SAMPLER_METHODS};
	struct heat *heat = g_new0(struct heat, 1);

	heat->sampler = (struct sampler){{.methods = &methods,
					     .events = SAMPLER_EVENTS,
					     .state = STATE_OBJECTS},
	    period, (uint64_t)period << LINE_SHIFT};
	heat->program = program;
	heat->busiest = grid_new(NULL);
	heat->grid = grid_new(NULL);
	heat->by_number = g_hash_table_new(NULL, NULL);
	return heat;
}

void
heat_free(struct heat *heat)
{
	grid_free(heat->busiest);
	grid_free(heat->grid);
	g_hash_table_unref(heat->by_number);
	g_free(heat);
}

struct analysis *
heat_analysis(struct heat *heat)
{
	return &heat->sampler.analysis;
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
	begin_process(heat_analysis(heat), NULL);
	g_ptr_array_sort(heat->busiest->rows, compare_rows);
	return heat->busiest;
}

struct heat_cell
heat_row_total(const struct heat_row *row)
{
	struct heat_cell total = {0};

	for (size_t column = 0; column < HEAT_COLUMNS; column++)
		cell_add(&total, row->cells[column]);
	return total;
}

struct presence {
	const char *function;
	size_t stacks;	  /* How many it is on. */
	size_t depths;	  /* The sum of its distances from their innermost. */
	const void *last; /* The stack on which it was last counted. */
};

static void
count_presences(const struct heat *heat, const struct kept_stack *stack,
    GHashTable *presences)
{
	g_autoptr(GPtrArray) calls = context_innermost_positions(
	    heat->program, stack->context, stack->site, MAX_CALLS);

	for (size_t depth = 0; depth < calls->len; depth++) {
		const struct mt_position *at = calls->pdata[depth];
		struct presence *presence;

		if (position_is_library(at))
			continue;
		presence = g_hash_table_lookup(presences, at->function);
		if (presence == NULL) {
			presence = g_new0(struct presence, 1);
			presence->function = at->function;
			g_hash_table_insert(
			    presences, (void *)at->function, presence);
		}
		if (presence->last != stack) {
			presence->last = stack;
			presence->stacks++;
			presence->depths += depth;
		}
	}
}

static bool
is_further_in(const struct presence *a, const struct presence *b)
{
	return a->stacks != b->stacks ? a->stacks < b->stacks :
					a->depths < b->depths;
}

struct heat_phase
heat_phase(const struct heat *heat, size_t first, size_t count)
{
	const struct heat_grid *grid = heat->busiest;
	g_autoptr(GHashTable) presences =
	    g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	const struct presence *best = NULL;
	GHashTableIter all;
	size_t stacks = 0;
	void *value;

	for (size_t i = 0; i < grid->stacks->len; i++) {
		const struct kept_stack *stack =
		    &g_array_index(grid->stacks, struct kept_stack, i);

		if ((stack->touch >> grid->column_shift) - first < count) {
			count_presences(heat, stack, presences);
			stacks++;
		}
	}
	g_hash_table_iter_init(&all, presences);
	while (g_hash_table_iter_next(&all, NULL, &value)) {
		const struct presence *presence = value;

		if ((double)presence->stacks >= PHASE_SHARE * (double)stacks &&
		    (best == NULL || is_further_in(presence, best)))
			best = presence;
	}
	if (best == NULL)
		return (struct heat_phase){0};
	return (struct heat_phase){
	    best->function, (double)best->stacks / (double)stacks};
}
