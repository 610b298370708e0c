/* Cards for what slows a program down: shared lines, locks and layouts. */
#include "analysis/cache/sharing/shared_lines.h"
#include "base/text.h"
#include "output/costs/layout_text.h"
#include "output/event_detail.h"
#include "report/findings.h"
#include "state/calls/own_code.h"

#define MAX_ITEMS 4	/* Of a list in a title. */
#define MAX_DETAIL 4000 /* Bytes, after which no more stacks are added. */

/* Contention in a smaller share of the accesses is not worth a card. */
#define LEAST_CONTENTION 0.001

/* Nor is waiting for a smaller share of the run's duration. */
#define LEAST_WAIT 0.02

/* A line that both reads and writes gets one link, as a writer. */
static void
link_uses(struct card *card, const struct contention *contention,
    enum mt_kind kind, const char *label)
{
	size_t limit = card->linked->len + MAX_LINKS / 2;

	for (size_t i = 0;
	    i < contention->sites->len && card->linked->len < limit; i++) {
		const struct mt_site *site = contention->sites->pdata[i];
		const struct mt_position *own =
		    position_in_own_code(site->position);
		const struct mt_position *at =
		    own != NULL ? own : site->position;

		if (site->kind == kind && !card_has_link(card, NULL, at))
			card_link(card, label, at);
	}
}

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
	link_uses(card, contention, MT_STORE, "written at");
	link_uses(card, contention, MT_LOAD, "read at");
}

void
find_sharing(struct cards *cards, const struct report_analyses *analyses)
{
	struct suspects *suspects = suspects_new(analyses->session,
	    __builtin_ctzll(analyses->geometry[CACHE_L1].line));
	double least = LEAST_CONTENTION * cards->share *
	    (double)accesses_in(&analyses->totals->events);
	struct contentions *found;

	if (suspects->has_rivals)
		analysis_run(analyses->session, &suspects->analysis);
	found = shared_lines_find(analyses->session, suspects);
	for (size_t i = 0; i < MIN(found->rows->len, MAX_CARDS); i++) {
		const struct contention *contention = found->rows->pdata[i];

		if ((double)contention->accesses >= least)
			add_contention(cards, contention);
	}
	contentions_free(found);
	suspects_free(suspects);
}

static void
add_wait(
    struct cards *cards, const struct lock_row *lock, const GPtrArray *stacks)
{
	struct card *card = cards_add(cards, SEVERITY_ADVICE, "Lock", "locks");

	text_lock(card->title, &lock->first);
	text_duration(g_string_append(card->title, ": threads waited "),
	    lock->counts.wait_ns);
	text_count(g_string_append(card->title, " for it, in "),
	    lock->counts.contended);
	text_count(
	    g_string_append(card->title, " of "), lock->counts.acquisitions);
	g_string_append(card->title, " acquisitions");
	for (unsigned i = 0; i < stacks->len && card->linked->len < MAX_LINKS;
	    i++) {
		const struct lock_row *row = stacks->pdata[i];

		if (row->counts.contended == 0 ||
		    row->first.process != lock->first.process ||
		    row->first.event.address != lock->first.event.address ||
		    card->detail->len > MAX_DETAIL)
			continue;
		card_link(
		    card, "waited at", snapshot_own_position(&row->first));
		text_duration(card->detail, row->counts.wait_ns);
		text_call_stack(g_string_append(card->detail, " of waiting\n"),
		    &row->first);
	}
}

void
find_waits(struct cards *cards, const struct report_analyses *analyses)
{
	const GPtrArray *locks = analyses->locks->by_lock;

	for (unsigned i = 0; i < MIN(locks->len, MAX_CARDS); i++) {
		const struct lock_row *lock = locks->pdata[i];

		if ((double)lock->counts.wait_ns >
		    LEAST_WAIT * (double)analyses->totals->duration)
			add_wait(cards, lock, analyses->locks->by_stack);
	}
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
