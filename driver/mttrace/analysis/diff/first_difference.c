/*
 * Threads and processes start and interleave differently in each run, so each
 * stream of events is compared by itself, with the one most like it. A first
 * pass hashes them all, which pairs off the equal ones. A few of the rest are
 * then read side by side. Runs that have only one stream need no first pass.
 */
#include "analysis/diff/first_difference.h"

#include "analysis/diff/common_start.h"
#include "base/wide_key.h"

/* Each costs a pass over both runs. */
#define MAX_PAIRS 8

#define MAX_ENVIRONMENT_CHANGE (32 << 10)

struct digest {
	const struct mt_process *process;
	uint32_t stream;
	uint64_t steps, gaps, hash;
	uint64_t prefixes[48]; /* The hash after 1, 2, 4, 8... steps. */
	bool is_paired;
};

static bool
is_in(const struct digest *digest, const struct mt_batch *batch)
{
	return digest != NULL && digest->stream == batch->stream &&
	    digest->process == batch->process;
}

static struct digest *
digest_for(GPtrArray *digests, GHashTable *index, const struct mt_batch *batch)
{
	uint64_t key = (uint64_t)batch->process->index << 32 | batch->stream;
	struct digest *digest = g_hash_table_lookup(index, (void *)key);

	if (digest == NULL) {
		digest = g_new0(struct digest, 1);
		digest->process = batch->process;
		digest->stream = batch->stream;
		g_hash_table_insert(index, (void *)key, digest);
		g_ptr_array_add(digests, digest);
	}
	return digest;
}

/* In the order of their first steps. */
static GPtrArray *
digest_run(struct steps *run)
{
	GPtrArray *digests = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) index = g_hash_table_new(wide_key_hash, NULL);
	struct digest *digest = NULL;
	struct step step;

	steps_rewind(run);
	while (steps_next(run, &step)) {
		size_t power;

		if (!is_in(digest, run->cursor->span.batch))
			digest =
			    digest_for(digests, index, run->cursor->span.batch);
		digest->hash = step_hash(digest->hash, &step);
		digest->gaps += run->cursor->event->kind == MT_GAP;
		power = __builtin_ctzll(++digest->steps);
		if (digest->steps >> power == 1 &&
		    power < G_N_ELEMENTS(digest->prefixes))
			digest->prefixes[power] = digest->hash;
	}
	return digests;
}

static bool
has_gaps(const GPtrArray *digests)
{
	for (size_t i = 0; i < digests->len; i++)
		if (((const struct digest *)digests->pdata[i])->gaps != 0)
			return true;
	return false;
}

static bool
is_complete(const struct steps *run)
{
	return session_is_complete(run->cursor->session);
}

/* Returns the number of steps, other than gaps, in the equal streams. */
static uint64_t
pair_equals(GPtrArray *digests[2])
{
	g_autoptr(GHashTable) waiting = g_hash_table_new_full(
	    g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_queue_free);
	uint64_t steps = 0;

	for (size_t i = 0; i < digests[1]->len; i++) {
		struct digest *theirs = digests[1]->pdata[i];

		if (!g_hash_table_contains(waiting, &theirs->hash))
			g_hash_table_insert(
			    waiting, &theirs->hash, g_queue_new());
		g_queue_push_tail(
		    g_hash_table_lookup(waiting, &theirs->hash), theirs);
	}
	for (size_t i = 0; i < digests[0]->len; i++) {
		struct digest *ours = digests[0]->pdata[i], *theirs;
		GQueue *equals = g_hash_table_lookup(waiting, &ours->hash);

		if (equals != NULL && (theirs = g_queue_pop_head(equals))) {
			ours->is_paired = theirs->is_paired = true;
			steps += ours->steps - ours->gaps;
		}
	}
	return steps;
}

static size_t
count_unpaired(const GPtrArray *digests)
{
	size_t count = 0;

	for (size_t i = 0; i < digests->len; i++)
		count += !((const struct digest *)digests->pdata[i])->is_paired;
	return count;
}

static size_t
likeness(const struct digest *a, const struct digest *b)
{
	size_t n = 0;

	while (a != NULL && n < G_N_ELEMENTS(a->prefixes) &&
	    a->prefixes[n] != 0 && a->prefixes[n] == b->prefixes[n])
		n++;
	return n;
}

/* Takes the earliest of those most like `model`, which may be NULL. */
static struct digest *
take_unpaired(GPtrArray *digests, const struct digest *model)
{
	struct digest *best = NULL;

	for (size_t i = 0; i < digests->len; i++) {
		struct digest *digest = digests->pdata[i];

		if (!digest->is_paired &&
		    (best == NULL ||
			likeness(model, digest) > likeness(model, best)))
			best = digest;
	}
	if (best != NULL)
		best->is_paired = true;
	return best;
}

/* One of two streams that are read side by side. */
struct side {
	struct steps *run;
	const struct digest *digest; /* NULL if the run has no such stream. */
	uint64_t left;
	bool has_step;
	bool saw_others; /* Steps of other streams. */
	struct step step;
};

static void
advance(struct side *side)
{
	side->has_step = false;
	while (side->left != 0 && steps_next(side->run, &side->step)) {
		if (is_in(side->digest, side->run->cursor->span.batch)) {
			side->has_step = true;
			side->left--;
			return;
		}
		side->saw_others = true;
	}
}

static bool
is_at_gap(const struct side *side)
{
	return side->has_step && side->run->cursor->event->kind == MT_GAP;
}

/* With one thread, a pause ends at a place that the path decides. */
static bool
is_at_own_pause(const struct side *side)
{
	return is_at_gap(side) && side->digest->process->threads == 1 &&
	    side->run->cursor->event->code == MT_GAP_PAUSED;
}

/* Whether what the stream did next is known, even if that was nothing. */
static bool
is_certain(const struct side *side, bool is_whole_run)
{
	if (side->has_step)
		return !is_at_gap(side);
	return side->digest != NULL ? side->digest->process->complete :
				      is_whole_run;
}

static enum difference
difference_of(const struct side sides[2])
{
	const struct mt_event *event = sides[0].run->cursor->event;

	if (!sides[0].has_step || !sides[1].has_step ||
	    sides[0].step.action != sides[1].step.action)
		return DIFFERENCE_PATH;
	if (sides[0].step.amount == sides[1].step.amount &&
	    memcmp(&sides[0].step.location, &sides[1].step.location,
		sizeof(struct location)) == 0)
		return DIFFERENCE_VALUE;
	if (is_access(event))
		return DIFFERENCE_ADDRESS;
	return event->kind == MT_SELECT ? DIFFERENCE_SELECT : DIFFERENCE_PATH;
}

static bool
nth_value(const struct side *side, size_t n, struct mt_value *value)
{
	const struct cursor *cursor = side->run->cursor;

	return mt_operand(cursor->span.batch, cursor->event, n, value) ||
	    mt_result(cursor->span.batch, cursor->event, value);
}

/* Has the snapshots show the first operand that differs, or else the result. */
static void
keep_differing_values(const struct side sides[2], struct snapshot at[2])
{
	const struct cursor *cursor = sides[0].run->cursor;
	struct mt_value values[2];
	size_t n = 0;

	while (mt_operand(cursor->span.batch, cursor->event, n, &values[0]) &&
	    nth_value(&sides[1], n, &values[1]) &&
	    value_key(&values[0], locate_exactly, sides[0].run->locator) ==
		value_key(&values[1], locate_exactly, sides[1].run->locator))
		n++;
	for (int i = 0; i < 2; i++) {
		if (nth_value(&sides[i], n, &values[i]) &&
		    values[i].size <= sizeof(at[i].bytes)) {
			memcpy(at[i].bytes, values[i].bytes, values[i].size);
			at[i].value = values[i];
		}
	}
}

/* Reads on while the two are equal. Leaves no difference if a gap stops it. */
static void
compare_streams(struct side sides[2], struct comparison *result)
{
	for (;;) {
		advance(&sides[0]);
		advance(&sides[1]);
		if (is_at_own_pause(&sides[0]) && is_at_own_pause(&sides[1])) {
			result->after_pause = true;
			continue;
		}
		if (!is_certain(&sides[0], result->is_whole[0]) ||
		    !is_certain(&sides[1], result->is_whole[1]) ||
		    (!sides[0].has_step && !sides[1].has_step))
			return;
		if (sides[0].has_step != sides[1].has_step ||
		    memcmp(&sides[0].step, &sides[1].step,
			sizeof(struct step)) != 0)
			break;
		result->equal_steps++;
	}
	result->difference = difference_of(sides);
	for (int i = 0; i < 2; i++)
		if (sides[i].has_step)
			cursor_snapshot(sides[i].run->cursor, &result->at[i]);
	if (result->difference == DIFFERENCE_VALUE)
		keep_differing_values(sides, result->at);
}

static struct comparison
compare_pair(struct steps *runs[2], const struct digest *const pair[2],
    const struct comparison *whole)
{
	struct comparison result = {
	    .unmatched_threads = whole->unmatched_threads,
	    .is_whole = {whole->is_whole[0], whole->is_whole[1]},
	};
	struct side sides[2];

	for (int i = 0; i < 2; i++) {
		sides[i] = (struct side){.run = runs[i],
		    .digest = pair[i],
		    .left = pair[i] != NULL ? pair[i]->steps : 0};
		steps_rewind(runs[i]);
	}
	compare_streams(sides, &result);
	return result;
}

/* A thread that is missing or cut short is more often effect than cause. */
static uint64_t
lateness(const struct comparison *comparison)
{
	const struct snapshot *at = comparison->at;

	if (comparison->difference == DIFFERENCE_NONE)
		return UINT64_MAX;
	if (at[0].process == NULL || at[1].process == NULL)
		return UINT64_MAX - 1;
	return at[0].ordinal + at[1].ordinal;
}

/* Returns false if the runs turn out to have gaps or further streams. */
static bool
compare_only_streams(struct steps *runs[2], struct comparison *result)
{
	struct comparison found = {.equal_steps = runs[0]->known.steps};
	struct digest digests[2];
	struct side sides[2];

	for (int i = 0; i < 2; i++) {
		const struct mt_program *program =
		    runs[i]->cursor->session->program;

		if (program->process_count != 1 ||
		    program->processes[0]->threads != 1)
			return false;
		digests[i] = (struct digest){.process = program->processes[0]};
		sides[i] = (struct side){
		    .run = runs[i], .digest = &digests[i], .left = UINT64_MAX};
		steps_skip_known(runs[i]);
	}
	compare_streams(sides, &found);
	if (sides[0].saw_others || sides[1].saw_others ||
	    (found.difference == DIFFERENCE_NONE &&
		(found.after_pause || sides[0].has_step || sides[1].has_step)))
		return false;
	*result = found;
	for (int i = 0; i < 2; i++)
		result->is_whole[i] = is_complete(runs[i]);
	return true;
}

static void
compare_all_streams(struct steps *runs[2], struct comparison *result)
{
	GPtrArray *digests[2];

	for (int i = 0; i < 2; i++) {
		digests[i] = digest_run(runs[i]);
		result->is_whole[i] =
		    is_complete(runs[i]) && !has_gaps(digests[i]);
	}
	result->equal_steps = pair_equals(digests);
	result->unmatched_threads =
	    MAX(count_unpaired(digests[0]), count_unpaired(digests[1]));
	for (size_t n = 0; n < MIN(result->unmatched_threads, MAX_PAIRS); n++) {
		const struct digest *pair[2];
		struct comparison found;

		pair[0] = take_unpaired(digests[0], NULL);
		pair[1] = take_unpaired(digests[1], pair[0]);
		found = compare_pair(runs, pair, result);
		if (lateness(&found) < lateness(result))
			*result = found;
		else if (result->difference == DIFFERENCE_NONE)
			result->equal_steps += found.equal_steps;
	}
	g_ptr_array_unref(digests[0]);
	g_ptr_array_unref(digests[1]);
}

static bool
is_moved_rerun(const struct mt_program *a, const struct mt_program *b)
{
	const struct mt_process *first = a->processes[0];
	const struct mt_process *second = b->processes[0];
	uint64_t apart = MAX(first->stack_start, second->stack_start) -
	    MIN(first->stack_start, second->stack_start);

	/* Without ASLR, only the size of the environment moves the stack. */
	return strcmp(first->command, second->command) == 0 &&
	    apart > MAX_ENVIRONMENT_CHANGE;
}

void
compare_runs(struct steps *runs[2], struct comparison *result)
{
	*result = (struct comparison){0};
	if (find_common_start(runs)) {
		result->equal_steps = runs[0]->known.steps;
		for (int i = 0; i < 2; i++)
			result->is_whole[i] = is_complete(runs[i]);
	} else if (!compare_only_streams(runs, result)) {
		compare_all_streams(runs, result);
	}
	result->may_be_aslr = result->difference != DIFFERENCE_NONE &&
	    is_moved_rerun(runs[0]->cursor->session->program,
		runs[1]->cursor->session->program);
}
