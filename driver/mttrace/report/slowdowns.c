/* Cards for what slows a program down: shared lines, locks and layouts. */
#include "analysis/cache/shared_lines.h"
#include "base/text.h"
#include "output/layout_text.h"
#include "report/findings.h"
#include "state/own_code.h"

#define MAX_ITEMS 4 /* Of a list in a title, and of a card's links. */

/* Contention in a smaller share of the accesses is not worth a card. */
#define LEAST_CONTENTION 0.001

static void
add_contention(struct cards *cards, const struct contention *contention)
{
	struct card *card = cards_add(cards,
	    contention->is_true ? SEVERITY_FACT : SEVERITY_ADVICE,
	    contention->is_true ? "True sharing" : "False sharing", "sharing");
	g_autofree char *fields =
	    contention_list(contention, LIST_FIELDS, MAX_ITEMS);
	g_autofree char *threads =
	    contention_list(contention, LIST_THREADS, MAX_ITEMS);

	g_string_printf(card->title, "%s: threads %s use %s, in ", fields,
	    threads,
	    contention->is_true ? "the same bytes" :
				  "different bytes of one cache line");
	text_count(card->title, contention->accesses);
	g_string_append(card->title, " accesses");
	for (size_t i = 0; i < MIN(contention->sites->len, MAX_ITEMS); i++) {
		const struct mt_site *site = contention->sites->pdata[i];
		const struct mt_position *own =
		    position_in_own_code(site->position);

		card_link(card,
		    site->kind == MT_STORE ? "written at" : "read at",
		    own != NULL ? own : site->position);
	}
}

static int
more_contended_first(const void *first, const void *second)
{
	const struct contention *a = *(void *const *)first,
				*b = *(void *const *)second;

	return (a->accesses < b->accesses) - (a->accesses > b->accesses);
}

void
find_sharing(struct cards *cards, const struct report_analyses *analyses)
{
	struct suspects *suspects = suspects_new(analyses->session,
	    __builtin_ctzll(analyses->geometry[CACHE_L1].line));
	double least =
	    LEAST_CONTENTION * (double)accesses_in(&analyses->totals->events);
	struct contentions *found;

	if (suspects->has_rivals)
		analysis_run(analyses->session, &suspects->analysis);
	found = shared_lines_find(analyses->session, suspects);
	g_ptr_array_sort(found->rows, more_contended_first);
	for (size_t i = 0; i < MIN(found->rows->len, MAX_CARDS); i++) {
		const struct contention *contention = found->rows->pdata[i];

		if ((double)contention->accesses >= least)
			add_contention(cards, contention);
	}
	contentions_free(found);
	suspects_free(suspects);
}

/* The change that is easiest to make comes first. */
static const struct trial *
first_trial(const struct structure_advice *advice)
{
	if (advice->order != NULL)
		return advice->order;
	return advice->align != NULL ? advice->align : advice->split;
}

static void
add_layout(struct cards *cards, const struct layout_advice *all,
    const struct structure_advice *advice)
{
	static const char *const changes[] = {[TRIAL_ORDER] = "Reordering",
	    [TRIAL_SPLIT] = "Splitting off the cold members of",
	    [TRIAL_ALIGN] = "Aligning"};
	const struct mt_type *type = advice->candidate.structure->type;
	struct mt_position definition = type_definition(type);
	const struct trial *first = first_trial(advice);
	struct card *card;

	if (first == NULL)
		return;
	card = cards_add(cards, SEVERITY_ADVICE, "Layout", "layout");
	g_string_printf(card->title,
	    "%s %s is predicted to save %.0f%% of the L1 misses",
	    changes[first->kind], type->name,
	    100 - 100 * (double)first->misses / (double)all->misses);
	text_structure_heading(card->detail, all, advice);
	g_string_append_c(card->detail, '\n');
	text_structure_advice(card->detail, all, advice);
	card_link(card, "defined at", &definition);
}

void
find_layouts(struct cards *cards, const struct report_analyses *analyses)
{
	struct layout_question question = {0};
	struct layout_advice *advice;

	memcpy(
	    question.geometry, analyses->geometry, sizeof(question.geometry));
	advice = layout_advise(analyses->session, &question);
	for (size_t i = 0; i < MIN(advice->structures->len, MAX_CARDS); i++)
		add_layout(cards, advice, advice->structures->pdata[i]);
	layout_advice_free(advice);
}
