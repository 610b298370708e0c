#include "analysis/flow/predictor.h"

#define TABLE_BITS 16
#define MAX_CONFIDENCE 3

/* Each outcome shifts the history, so it leaves after 64 / 4 branches. */
#define HISTORY_SHIFT 4
#define SCRAMBLE UINT64_C(0x9e3779b97f4a7c15)

/* A guess at which edge a branch takes. Both are known by sites. */
struct guess {
	uint32_t branch, edge, confidence;
};

struct branch_note {
	uint32_t branch;   /* The site of its block's first edge; 0 at first. */
	struct guess last; /* For that site: the branch's own guess. */
};

struct predictor {
	struct analysis analysis;
	const struct mt_program *program;
	struct branch_note *sites;
	uint64_t *mistakes;
	GArray *histories; /* By stream. */
	struct guess table[1 << TABLE_BITS];
};

static uint32_t
find_branch(const struct mt_site *site)
{
	const struct mt_edge *edge = site->edge;

	while (edge > site->owner->edges && edge[-1].from == edge->from)
		edge--;
	return edge->site;
}

/* A guess changes only after it has lost all its confidence. */
static inline void
train(struct guess *guess, uint32_t branch, uint32_t edge)
{
	if (guess->edge == edge)
		guess->confidence += guess->confidence < MAX_CONFIDENCE;
	else if (guess->confidence > 0)
		guess->confidence--;
	else
		*guess = (struct guess){branch, edge, 0};
}

static inline bool
predicts(struct predictor *predictor, uint64_t history, uint32_t edge)
{
	struct branch_note *note = &predictor->sites[edge];
	struct guess *own, *shared;
	uint32_t guessed;

	if (G_UNLIKELY(note->branch == 0))
		note->branch = find_branch(predictor->program->sites[edge]);
	own = &predictor->sites[note->branch].last;
	shared =
	    &predictor
		 ->table[(history ^ history >> 32 ^ note->branch) * SCRAMBLE >>
		     (64 - TABLE_BITS)];
	guessed = shared->branch == note->branch && shared->confidence > 0 ?
	    shared->edge :
	    own->edge;
	train(own, note->branch, edge);
	train(shared, note->branch, edge);
	return guessed == edge;
}

static void
take(struct analysis *analysis, const struct span *span, struct state *state)
{
	struct predictor *predictor = (struct predictor *)analysis;
	uint32_t stream = span->batch->stream;
	uint64_t history;

	(void)state;
	if (stream >= predictor->histories->len)
		g_array_set_size(predictor->histories, stream + 1);
	history = g_array_index(predictor->histories, uint64_t, stream);
	for (size_t i = 0; i < span->count; i++) {
		uint32_t site = span->events[i].site;

		if (span->events[i].kind != MT_BRANCH)
			continue;
		if (!predicts(predictor, history, site))
			predictor->mistakes[site] += span->passes[site];
		history = history << HISTORY_SHIFT ^ site * SCRAMBLE;
	}
	g_array_index(predictor->histories, uint64_t, stream) = history;
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	(void)process;
	g_array_set_size(((struct predictor *)analysis)->histories, 0);
}

struct predictor *
predictor_new(const struct mt_program *program)
{
	static const struct analysis_methods methods = {
	    .take = take, .begin_process = begin_process};
	struct predictor *predictor = g_new0(struct predictor, 1);

	predictor->analysis = (struct analysis){.methods = &methods,
	    .events = MT_WANT(MT_BRANCH),
	    .needs_warming = true};
	predictor->program = program;
	predictor->sites = g_new0(struct branch_note, site_capacity(program));
	predictor->mistakes = g_new0(uint64_t, site_capacity(program));
	predictor->histories = g_array_new(false, true, sizeof(uint64_t));
	return predictor;
}

void
predictor_free(struct predictor *predictor)
{
	g_free(predictor->sites);
	g_free(predictor->mistakes);
	g_array_unref(predictor->histories);
	g_free(predictor);
}

struct analysis *
predictor_analysis(struct predictor *predictor)
{
	return &predictor->analysis;
}

const uint64_t *
predictor_mistakes(const struct predictor *predictor)
{
	return predictor->mistakes;
}
