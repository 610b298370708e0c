/*
 * An order is judged by how many lines the visits that missed would cover. That
 * estimate is quick, so it guides a search: members are moved one at a time for
 * as long as it falls. It knows nothing of neighbouring instances or of sets,
 * so several orders are proposed, and the replay decides among them.
 */
#include "analysis/layout/proposals.h"

#include <string.h>
#include <sys/param.h>

enum {
	MAX_VISIT_KINDS = 48,
	MAX_SEARCHED =
	    32, /* The search moves only so many of the first units. */
	MAX_ROUNDS = 8,
	MALLOC_ALIGNMENT = 16
};

/* A member is hot if this share of the visits that missed used it. */
#define HOT_SHARE 0.1

/* What moves as one: a member, or adjacent bit-fields. */
struct unit {
	unsigned first, count;
	uint64_t alignment, size;
	uint64_t heat; /* The visits that missed and used it. */
};

struct search {
	struct candidate *candidate;
	const struct structure *structure;
	uint64_t line;
	GPtrArray *kinds; /* Of visit, those that missed most first. */
	uint64_t missed_visits;
	unsigned fixed_count; /* Of the members that stay at the start. */
	struct unit *units;   /* Of the rest, but for a tail. */
	unsigned count;
	struct arrangement *arrangement; /* Of the units, after lay_out(). */
};

static int
compare_kinds(const void *left, const void *right)
{
	uint64_t a = (*(const struct visit_kind *const *)left)->missed;
	uint64_t b = (*(const struct visit_kind *const *)right)->missed;

	return (a < b) - (a > b);
}

static uint64_t
heat_of(const struct search *search, unsigned member)
{
	unsigned bit = search->candidate->members[member].bit;
	uint64_t heat = 0;

	for (unsigned n = 0; bit != NO_BIT && n < search->kinds->len; n++) {
		const struct visit_kind *kind = search->kinds->pdata[n];

		heat += kind->members >> bit & 1 ? kind->missed : 0;
	}
	return heat;
}

static bool
is_hot(const struct search *search, const struct unit *unit)
{
	return (double)unit->heat >= HOT_SHARE * (double)search->missed_visits;
}

/* Puts the units in the order of their declaration. */
static void
find_units(struct search *search)
{
	const struct structure *structure = search->structure;

	search->count = 0;
	for (unsigned n = search->fixed_count;
	    n + structure->has_tail < structure->count; n++) {
		const struct structure_member *member = &structure->members[n];
		struct unit *unit;

		if (search->count == 0 ||
		    !(member->is_joined ||
			(member->bits != 0 && member[-1].bits != 0)))
			search->units[search->count++] =
			    (struct unit){.first = n, .alignment = 1};
		unit = &search->units[search->count - 1];
		unit->count++;
		unit->size = member->offset + member->size -
		    structure->members[unit->first].offset;
		unit->heat = MAX(unit->heat, heat_of(search, n));
		if (member->bits == 0 && !structure->is_packed)
			unit->alignment =
			    MAX(unit->alignment, member->alignment);
	}
}

/* Arranges the first `count` units, and splits off the rest. */
static void
lay_out(struct search *search, unsigned count)
{
	unsigned next = search->fixed_count, kept = search->structure->count;

	for (unsigned n = 0; n < search->count; n++) {
		if (n == count)
			kept = next;
		for (unsigned i = 0; i < search->units[n].count; i++)
			search->arrangement->order[next++] =
			    search->units[n].first + i;
	}
	arrange(search->structure, search->arrangement, kept);
}

/* How often an instance starts in each sixteenth of a line. */
static void
find_phases(const struct search *search, double *weights)
{
	const struct candidate *candidate = search->candidate;
	uint64_t size = search->arrangement->size, commonest = 0;
	bool is_array = candidate->visits_by_home[IN_ARRAY] >
	    candidate->visits_by_home[IN_OWN_BLOCK];
	uint64_t step = (is_array ? size : MALLOC_ALIGNMENT) | search->line;

	step = MAX((step & -step) * PHASES / search->line, 1);
	for (unsigned n = 0; n < PHASES; n++)
		if (candidate->phases[n] > candidate->phases[commonest])
			commonest = n;
	for (unsigned n = 0; n < PHASES; n++)
		weights[n] = size == search->structure->size ?
		    (double)candidate->phases[n] /
			(double)search->missed_visits :
		    n % step == commonest % step ? (double)step / PHASES :
						   0;
}

/* Of a long member, only the first bytes that were touched are counted. */
static double
lines_covered(const struct search *search, uint64_t start)
{
	uint64_t lines_of[MEMBER_BITS] = {0};
	unsigned shift = __builtin_ctzll(search->line);
	double total = 0;

	for (unsigned n = 0; n < search->structure->count; n++) {
		const struct member_use *use = &search->candidate->members[n];
		uint64_t first =
		    start + search->arrangement->offsets[n] + use->first_byte;
		uint64_t last = first +
		    MIN(use->last_byte - use->first_byte, search->line / 2 - 1);

		if (use->bit != NO_BIT)
			lines_of[use->bit] = UINT64_C(1)
				<< (first >> shift) % 64 |
			    UINT64_C(1) << (last >> shift) % 64;
	}
	for (unsigned n = 0; n < MIN(search->kinds->len, MAX_VISIT_KINDS);
	    n++) {
		const struct visit_kind *kind = search->kinds->pdata[n];
		uint64_t lines = 0;

		for (uint64_t bits = kind->members; bits != 0; bits &= bits - 1)
			lines |= lines_of[__builtin_ctzll(bits)];
		total += (double)kind->missed * __builtin_popcountll(lines);
	}
	return total;
}

/* A smaller structure is a little better, and a larger one is far worse. */
static double
estimate(struct search *search)
{
	double weights[PHASES], total = 0, growth;

	lay_out(search, search->count);
	find_phases(search, weights);
	for (unsigned n = 0; n < PHASES; n++)
		if (weights[n] != 0)
			total += weights[n] *
			    lines_covered(search, n * search->line / PHASES);
	growth =
	    (double)search->arrangement->size / (double)search->structure->size;
	return total * (growth > 1 ? 100 * growth : 1 + growth / 10);
}

static void
move_unit(struct unit *units, unsigned from, unsigned to)
{
	struct unit moved = units[from];

	if (from < to)
		memmove(&units[from], &units[from + 1],
		    (to - from) * sizeof(*units));
	else
		memmove(
		    &units[to + 1], &units[to], (from - to) * sizeof(*units));
	units[to] = moved;
}

static void
improve(struct search *search)
{
	unsigned count = MIN(search->count, MAX_SEARCHED);
	double best = estimate(search), before = 2 * best;

	for (int round = 0; round < MAX_ROUNDS && best < before; round++) {
		before = best;
		for (unsigned move = 0; move < count * count; move++) {
			double cost;

			move_unit(search->units, move / count, move % count);
			if ((cost = estimate(search)) < best * 0.999)
				best = cost;
			else
				move_unit(
				    search->units, move % count, move / count);
		}
	}
}

/* The least padding, then the strictest alignment, then the most heat. */
static bool
fits_better(const struct unit *a, const struct unit *b, uint64_t end)
{
	if (roundup(end, a->alignment) != roundup(end, b->alignment))
		return roundup(end, a->alignment) < roundup(end, b->alignment);
	return a->alignment != b->alignment ? a->alignment > b->alignment :
					      a->heat > b->heat;
}

/* Orders the units so as to leave few holes. Returns how many are hot. */
static unsigned
pack(struct search *search, bool puts_hot_first)
{
	const struct structure_member *members = search->structure->members;
	uint64_t end = search->fixed_count == 0 ?
	    0 :
	    members[search->fixed_count - 1].offset +
		members[search->fixed_count - 1].size;
	struct unit *units = search->units;
	unsigned hot = 0;

	find_units(search);
	for (unsigned n = 0; n < search->count; n++) {
		unsigned best = n;

		for (unsigned i = n + 1; i < search->count; i++)
			if (puts_hot_first &&
				    is_hot(search, &units[i]) !=
					is_hot(search, &units[best]) ?
				is_hot(search, &units[i]) :
				fits_better(&units[i], &units[best], end))
				best = i;
		move_unit(units, best, n);
		end = roundup(end, units[n].alignment) + units[n].size;
		hot += is_hot(search, &units[n]);
	}
	return hot;
}

static struct trial *
add_trial(struct search *search, enum trial_kind kind)
{
	GArray *trials = search->candidate->trials;
	struct trial trial = {kind,
	    arrangement_copy(search->structure, search->arrangement), 0, 0};

	g_array_append_val(trials, trial);
	return &g_array_index(trials, struct trial, trials->len - 1);
}

static void
propose_order(struct search *search)
{
	const GArray *trials = search->candidate->trials;
	bool is_new = false;

	lay_out(search, search->count);
	for (unsigned n = 0; n < search->structure->count; n++)
		is_new |= search->arrangement->order[n] != n;
	for (unsigned n = 0; n < trials->len; n++)
		is_new &= !arrangements_are_same(search->structure,
		    search->arrangement,
		    g_array_index(trials, struct trial, n).arrangement);
	if (is_new && search->arrangement->size <= search->structure->size)
		add_trial(search, TRIAL_ORDER);
}

static bool
can_be_resized(const struct search *search)
{
	const uint64_t *visits = search->candidate->visits_by_home;

	return !search->structure->has_tail &&
	    visits[IN_ARRAY] + visits[IN_OWN_BLOCK] > visits[IN_OTHER];
}

/* A structure smaller than a line is padded only as far as a power of two. */
static void
propose_alignment(struct search *search)
{
	uint64_t alignment = search->line, misaligned = 0;
	struct trial *trial;

	lay_out(search, search->count);
	while (alignment / 2 >= search->arrangement->size && alignment > 1)
		alignment /= 2;
	for (unsigned n = 0; n < PHASES; n++)
		misaligned += n * search->line / PHASES % alignment != 0 ?
		    search->candidate->phases[n] :
		    0;
	if (misaligned == 0 || !can_be_resized(search))
		return;
	trial = add_trial(search, TRIAL_ALIGN);
	trial->alignment = alignment;
	trial->arrangement->size = roundup(trial->arrangement->size, alignment);
}

/* A block of its own needs a pointer to its cold part; an array does not. */
static void
propose_split(struct search *search)
{
	const uint64_t *visits = search->candidate->visits_by_home;
	unsigned hot = pack(search, true);

	lay_out(search, hot);
	if (visits[IN_OWN_BLOCK] > visits[IN_ARRAY])
		search->arrangement->size =
		    roundup(search->arrangement->size, sizeof(uint64_t)) +
		    sizeof(uint64_t);
	if (hot != 0 && can_be_resized(search) &&
	    4 * search->arrangement->size <= 3 * search->structure->size)
		add_trial(search, TRIAL_SPLIT);
}

static void
propose_all(struct search *search)
{
	find_units(search);
	improve(search);
	propose_order(search);
	pack(search, false);
	propose_order(search);
	pack(search, true);
	propose_order(search);
	improve(search);
	propose_order(search);
	propose_alignment(search);
	propose_split(search);
}

void
proposals_add(struct candidate *candidate, uint64_t line_size)
{
	const struct structure *structure = candidate->structure;
	bool keeps_first =
	    instances_outside_uses(candidate->instances)->extends_first_member;
	struct search search = {.candidate = candidate,
	    .structure = structure,
	    .line = line_size,
	    .kinds = g_ptr_array_new(),
	    .fixed_count = MAX(structure->implicit_count, keeps_first),
	    .units = g_new(struct unit, structure->count),
	    .arrangement = arrangement_new(structure)};

	g_ptr_array_extend(
	    search.kinds, candidate->visits->records, NULL, NULL);
	g_ptr_array_sort(search.kinds, compare_kinds);
	for (unsigned n = 0; n < PHASES; n++)
		search.missed_visits += candidate->phases[n];
	if (structure->is_understood && search.missed_visits != 0)
		propose_all(&search);
	g_ptr_array_unref(search.kinds);
	g_free(search.units);
	arrangement_free(search.arrangement);
}
