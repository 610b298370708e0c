/*
 * This is sequence alignment by dynamic programming. Any pair scores a little,
 * so a line that was edited in place still pairs with its old self.
 */
#include "analysis/compare/line_alignment.h"

/*
 * Only pairs near the diagonal are tried, so that time and memory grow with the
 * length of a function. This is the distance, beyond the change in its length.
 */
#define BAND 256

#define SAME_TEXT 4.0f
#define SAME_EVENTS 0.5f
#define INDENTED 0.8f /* The worth of columns that agree after a shift. */
#define SAME_SPACING 0.1f
#define ANY_PAIR 0.05f

enum move { MOVE_PAIR, MOVE_SKIP_OLD, MOVE_SKIP_NEW };

struct grid {
	const GPtrArray *old, *new;
	size_t below, width; /* Row i has columns from i - below. */
	uint8_t *moves;	     /* The last move of the best path to each cell. */
};

static float
overlap(uint64_t a, uint64_t b)
{
	return (a | b) == 0 ? 1 :
			      (float)__builtin_popcountll(a & b) /
		(float)__builtin_popcountll(a | b);
}

static uint64_t
unindented(uint64_t columns)
{
	return columns == 0 ? 0 : columns >> __builtin_ctzll(columns);
}

static unsigned
spacing(const GPtrArray *lines, size_t index)
{
	const struct line_shape *line = lines->pdata[index];
	const struct line_shape *last = lines->pdata[index - (index != 0)];

	return line->number - last->number;
}

static float
likeness(const struct grid *grid, size_t old, size_t new)
{
	const struct line_shape *a = grid->old->pdata[old];
	const struct line_shape *b = grid->new->pdata[new];
	float in_place = overlap(a->columns, b->columns);
	float shifted =
	    INDENTED * overlap(unindented(a->columns), unindented(b->columns));

	return ANY_PAIR + MAX(in_place, shifted) +
	    overlap(a->features, b->features) +
	    (a->text != 0 && a->text == b->text ? SAME_TEXT : 0) +
	    (a->events != 0 && a->events == b->events ? SAME_EVENTS : 0) +
	    (spacing(grid->old, old) == spacing(grid->new, new) ? SAME_SPACING :
								  0);
}

static uint8_t *
move_at(const struct grid *grid, size_t old, size_t new)
{
	return &grid->moves[old * grid->width + (new + grid->below - old)];
}

/* `scores` is by new line. It comes as the row before, and leaves as this. */
static void
fill_row(const struct grid *grid, size_t old, float *scores)
{
	size_t first = old - MIN(old, grid->below);
	size_t end = MIN(old + grid->width - grid->below, grid->new->len);
	float diagonal = scores[first];

	for (size_t new = first; new < end; new ++) {
		float paired = diagonal + likeness(grid, old, new);
		float above = scores[new + 1], left = scores[new];

		if (paired >= above && paired >= left)
			*move_at(grid, old, new) = MOVE_PAIR;
		else
			*move_at(grid, old, new) =
			    above >= left || new == first ? MOVE_SKIP_OLD :
							    MOVE_SKIP_NEW;
		diagonal = above;
		scores[new + 1] = MAX(paired, MAX(above, left));
	}
}

static void
follow_moves(const struct grid *grid)
{
	for (size_t old = grid->old->len, new = grid->new->len;
	    old != 0 && new != 0;) {
		enum move move = new + grid->below < old ?
		    MOVE_SKIP_OLD :
		    new + grid->below - old >= grid->width ?
		    MOVE_SKIP_NEW :
		    *move_at(grid, old - 1, new - 1);

		if (move == MOVE_PAIR)
			((struct line_shape *)grid->old->pdata[old - 1])->twin =
			    grid->new->pdata[new - 1];
		old -= move != MOVE_SKIP_NEW;
		new -= move != MOVE_SKIP_OLD;
	}
}

void
lines_align(const GPtrArray *old, const GPtrArray *new)
{
	size_t common = MIN(old->len, new->len), band = MIN(BAND, common);
	g_autofree float *scores = g_new0(float, new->len + 1);
	struct grid grid = {.old = old,
	    .new = new,
	    .below = old->len - common + band,
	    .width = old->len + new->len - 2 * common + 2 * band + 1};

	grid.moves = g_malloc0_n(old->len, grid.width);
	for (size_t i = 0; i < old->len; i++)
		fill_row(&grid, i, scores);
	follow_moves(&grid);
	g_free(grid.moves);
}
