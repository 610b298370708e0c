#include "analysis/layout/advice.h"

#include <fnmatch.h>
#include <string.h>

#include "analysis/cache/sharing/shared_lines.h"
#include "analysis/layout/proposals.h"
#include "analysis/layout/survey.h"
#include "analysis/layout/trials.h"
#include "analysis/layout/usage.h"
#include "input/source_paths.h"

/*
 * Unless the user names types, at most this many structures are examined. All
 * but the first must have enough misses, or contention.
 */
#define USUAL_STRUCTURES 5

/* Fewer misses than this are not worth an edit, whatever their share. */
#define LEAST_MISSES_SAVED 100

/* A type's name has no namespace, so the glob's is passed over. */
static bool
is_named(const char *glob, const struct mt_type *type)
{
	const char *scope = g_strrstr(glob, "::");

	if (g_str_has_prefix(glob, "struct ") ||
	    g_str_has_prefix(glob, "class "))
		glob = strchr(glob, ' ') + 1;
	return fnmatch(glob, type->name, 0) == 0 ||
	    (scope != NULL && fnmatch(scope + 2, type->name, 0) == 0);
}

static bool
is_chosen(const struct layout_advice *advice,
    const struct layout_question *question,
    const struct surveyed_type *surveyed)
{
	unsigned count = advice->structures->len;

	if (question->types != NULL)
		return is_named(question->types, surveyed->type);
	return count < USUAL_STRUCTURES && !type_is_library(surveyed->type) &&
	    (count == 0 || surveyed->contended_accesses != 0 ||
		(double)surveyed->misses >=
		    LEAST_GAIN * (double)advice->misses);
}

static bool
is_busier(const struct surveyed_member *a, const struct surveyed_member *b)
{
	return a->misses != b->misses ? a->misses > b->misses :
					a->accesses > b->accesses;
}

static void
give_bits(struct candidate *candidate, const struct surveyed_type *surveyed)
{
	unsigned count = candidate->structure->count;

	for (unsigned bit = 0; bit < MIN(count, MEMBER_BITS); bit++) {
		unsigned best = count;

		for (unsigned n = 0; n < count; n++)
			if (candidate->members[n].bit == NO_BIT &&
			    (best == count ||
				is_busier(&surveyed->members[n],
				    &surveyed->members[best])))
				best = n;
		candidate->members[best].bit = bit;
	}
}

static void
clear_trial(void *trial)
{
	arrangement_free(((struct trial *)trial)->arrangement);
}

static void
free_blocks(void *blocks)
{
	if (blocks != NULL)
		g_hash_table_unref(blocks);
}

static struct structure_advice *
structure_advice_new(
    const struct mt_program *program, const struct surveyed_type *surveyed)
{
	struct structure_advice *advice = g_new(struct structure_advice, 1);
	struct structure *structure = structure_new(surveyed->type);
	struct candidate *candidate = &advice->candidate;

	*advice = (struct structure_advice){
	    .candidate = {.structure = structure,
		.instances = instances_new(program, structure),
		.members = g_new(struct member_use, structure->count),
		.visits = records_new(sizeof(struct visit_kind)),
		.blocks = g_ptr_array_new_with_free_func(free_blocks),
		.trials = g_array_new(false, false, sizeof(struct trial))},
	    .contended_accesses = surveyed->contended_accesses};
	g_ptr_array_set_size(candidate->blocks, (int)program->process_count);
	g_array_set_clear_func(candidate->trials, clear_trial);
	for (unsigned n = 0; n < structure->count; n++)
		candidate->members[n] =
		    (struct member_use){.first_byte = UINT64_MAX,
			.bit = NO_BIT,
			.is_contended = surveyed->members[n].is_contended};
	give_bits(candidate, surveyed);
	return advice;
}

static void
structure_advice_free(void *advice)
{
	struct candidate *candidate =
	    &((struct structure_advice *)advice)->candidate;

	instances_free(candidate->instances);
	structure_free(candidate->structure);
	g_free(candidate->members);
	records_free(candidate->visits);
	g_ptr_array_unref(candidate->blocks);
	g_array_unref(candidate->trials);
	g_free(advice);
}

static void
choose_structures(struct layout_advice *advice, struct session *session,
    const struct layout_question *question)
{
	const struct mt_program *program = session->program;
	struct misses *misses =
	    misses_new(program, question->geometry, MISS_BY_SITE);
	struct suspects *suspects =
	    suspects_new(session, __builtin_ctzll(advice->line_size));
	struct contentions *contentions;
	struct miss_counts total;
	g_autoptr(GPtrArray) types = NULL;

	analyses_run(session,
	    (struct analysis *[]){misses_analysis(misses),
		suspects->has_rivals ? &suspects->analysis : NULL, NULL});
	contentions = shared_lines_find(session, suspects);
	total = misses_total(misses);
	advice->misses = miss_count(&total, CACHE_L1);
	advice->accesses = total.accesses[MT_LOAD] + total.accesses[MT_STORE];
	types = survey_types(program, misses, contentions);
	for (unsigned n = 0; n < types->len; n++)
		if (is_chosen(advice, question, types->pdata[n]))
			g_ptr_array_add(advice->structures,
			    structure_advice_new(program, types->pdata[n]));
	contentions_free(contentions);
	suspects_free(suspects);
	misses_free(misses);
}

/* Returns what is wrong with the order, or NULL. */
static char *
add_users_order(struct candidate *candidate, char **names)
{
	const struct structure *structure = candidate->structure;
	struct trial trial = {
	    .kind = TRIAL_ORDER, .arrangement = arrangement_new(structure)};
	unsigned *order = trial.arrangement->order;

	g_array_append_val(candidate->trials, trial);
	for (unsigned next = structure->implicit_count, n; *names != NULL;
	    next++, names++) {
		for (n = next; n < structure->count &&
		    strcmp(structure->members[order[n]].name, *names) != 0;)
			n++;
		if (n >= structure->count)
			return g_strdup_printf(
			    "%s has no member '%s', or it is named twice",
			    structure->type->name, *names);
		for (unsigned index = order[n]; n > next; order[--n] = index)
			order[n] = order[n - 1];
	}
	if (structure->has_tail &&
	    order[structure->count - 1] != structure->count - 1)
		return g_strdup_printf(
		    "'%s' is a trailing array, and must stay last",
		    structure->members[structure->count - 1].name);
	if (!structure->is_understood)
		return g_strdup_printf(
		    "the members of %s do not account for its layout, so no other order can be predicted",
		    structure->type->name);
	arrange(structure, trial.arrangement, structure->count);
	return NULL;
}

static void
examine(struct layout_advice *advice, struct session *session,
    const struct layout_question *question, unsigned first)
{
	const struct cache_geometry *geometry = &question->geometry[CACHE_L1];
	struct candidate_set set = {
	    .count = MIN(advice->structures->len - first, CANDIDATES_IN_A_PASS),
	    .by_site = g_new0(uint8_t, session->program->site_count)};

	for (unsigned n = 0; n < set.count; n++)
		set.candidates[n] = &((struct structure_advice *)
					  advice->structures->pdata[first + n])
					 ->candidate;
	usage_observe(session, geometry, &set);
	for (unsigned n = 0; question->order == NULL && n < set.count; n++)
		if ((double)set.candidates[n]->misses >=
			LEAST_GAIN * (double)advice->misses ||
		    question->types != NULL)
			proposals_add(set.candidates[n], geometry->line);
	trials_replay(session, geometry, &set);
	g_free(set.by_site);
}

/* A later order must do clearly better, since the earlier ones change less. */
static void
judge(struct structure_advice *advice, uint64_t misses)
{
	uint64_t margin =
	    MAX((uint64_t)(LEAST_GAIN * (double)misses), LEAST_MISSES_SAVED);
	const GArray *trials = advice->candidate.trials;

	for (unsigned n = 0; n < trials->len; n++) {
		const struct trial *trial =
		    &g_array_index(trials, struct trial, n);
		uint64_t best =
		    advice->order != NULL ? advice->order->misses : misses;

		if (trial->kind == TRIAL_ORDER &&
		    trial->misses +
			    (advice->order != NULL ? margin / 10 : margin) <=
			best)
			advice->order = trial;
		else if (trial->kind != TRIAL_ORDER &&
		    trial->misses + margin <= best)
			*(trial->kind == TRIAL_SPLIT ? &advice->split :
						       &advice->align) = trial;
	}
}

static int
compare_advice(const void *left, const void *right)
{
	const struct structure_advice *a = *(void *const *)left,
				      *b = *(void *const *)right;
	uint64_t x = a->order != NULL ? a->order->misses : UINT64_MAX;
	uint64_t y = b->order != NULL ? b->order->misses : UINT64_MAX;

	return (x > y) - (x < y);
}

struct layout_advice *
layout_advise(struct session *session, const struct layout_question *question)
{
	struct layout_advice *advice = g_new(struct layout_advice, 1);
	GPtrArray *structures =
	    g_ptr_array_new_with_free_func(structure_advice_free);

	*advice = (struct layout_advice){.structures = structures,
	    .line_size = question->geometry[CACHE_L1].line};
	choose_structures(advice, session, question);
	if (question->order != NULL && structures->len != 0) {
		struct structure_advice *tried = structures->pdata[0];

		g_ptr_array_set_size(structures, 1);
		if ((advice->error = add_users_order(
			 &tried->candidate, question->order)) != NULL)
			return advice;
		tried->order =
		    &g_array_index(tried->candidate.trials, struct trial, 0);
	}
	for (unsigned first = 0; first < structures->len;
	    first += CANDIDATES_IN_A_PASS)
		examine(advice, session, question, first);
	for (unsigned n = 0; question->order == NULL && n < structures->len;
	    n++)
		judge(structures->pdata[n], advice->misses);
	g_ptr_array_sort(structures, compare_advice);
	return advice;
}

void
layout_advice_free(struct layout_advice *advice)
{
	g_ptr_array_unref(advice->structures);
	g_free(advice->error);
	g_free(advice);
}
