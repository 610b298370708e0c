#include "input/window.h"

#include "base/message.h"

#define WANT_FLAGS (WANT_PAST_OBJECTS | WANT_WARMING | WANT_PAST)

/* These kinds are most of a run's events, and create or end no object. */
#define FREQUENT_KINDS                                                  \
	(MT_WANT_ACCESSES | MT_WANT(MT_PREFETCH) | MT_WANT(MT_BRANCH) | \
	    MT_WANT(MT_JUMP) | MT_WANT(MT_SELECT) | MT_WANT(MT_OP))

/* No event is of kind MT_CALL, so its bit is free. */
_Static_assert((MT_WANT_KNOWN & WANT_FLAGS) == MT_WANT(MT_CALL),
    "the flags are not kinds");

static struct mt_moment
later(struct mt_moment a, struct mt_moment b)
{
	return mt_compare(&a, &b) >= 0 ? a : b;
}

static struct mt_moment
earlier(struct mt_moment a, struct mt_moment b)
{
	return mt_compare(&a, &b) <= 0 ? a : b;
}

static GArray *
intervals_new(void)
{
	return g_array_new(false, false, sizeof(struct interval));
}

/* Returns false, and adds nothing, if it is empty. */
static bool
add_interval(GArray *intervals, struct interval interval)
{
	if (mt_compare(&interval.from, &interval.to) >= 0)
		return false;
	g_array_append_val(intervals, interval);
	return true;
}

/* A time is not one moment, because each process has its own. */
static struct mt_moment
find_end(struct mt_reader *reader, const struct window_end *end,
    struct mt_moment open)
{
	if ((end->kind == END_AT_NAME &&
		!mt_find_name(reader, end->name, &open)) ||
	    (end->kind == END_AT_SHARE &&
		!mt_find_share(reader, end->share, &open)))
		fail("--window: %s", mt_error(reader));
	return open;
}

/*
 * When each process's run began: a child, and a program that replaced another,
 * belong to the run of the process that they came from.
 */
static uint64_t *
find_origins(const struct mt_program *program)
{
	g_autoptr(GHashTable) by_pid = g_hash_table_new(NULL, NULL);
	uint64_t *origins = g_new(uint64_t, program->process_count);

	for (size_t n = 0; n < program->process_count; n++) {
		const struct mt_process *process = program->processes[n];
		const uint64_t *older =
		    g_hash_table_lookup(by_pid, GUINT_TO_POINTER(process->pid));

		if (older == NULL)
			older = g_hash_table_lookup(
			    by_pid, GUINT_TO_POINTER(process->parent_pid));
		origins[n] = older != NULL ? *older : process->start_time;
		g_hash_table_insert(
		    by_pid, GUINT_TO_POINTER(process->pid), &origins[n]);
	}
	return origins;
}

static void
add_by_time(GArray *window, struct mt_reader *reader,
    const struct window_end *ends, struct interval whole)
{
	const struct mt_program *program = mt_program(reader);
	g_autofree uint64_t *origins = find_origins(program);

	for (uint32_t n = 0; n < program->process_count; n++) {
		struct mt_moment at[2] = {{.process = n}, {.process = n + 1}};

		for (int side = 0; side < 2; side++)
			if (ends[side].kind == END_AT_TIME &&
			    !mt_find_time(reader, program->processes[n],
				origins[n] + ends[side].time, &at[side]))
				fail("%s", mt_error(reader));
		add_interval(window,
		    (struct interval){.from = later(at[0], whole.from),
			.to = earlier(at[1], whole.to)});
	}
}

GArray *
window_find(const struct request *request, struct mt_reader *reader)
{
	const struct window_end *ends = request->window_ends;
	struct interval whole = {
	    .from = find_end(reader, &ends[0], (struct mt_moment){.id = 0}),
	    .to = find_end(reader, &ends[1], mt_end(reader))};
	GArray *window = intervals_new();

	if (ends[0].kind == ends[1].kind &&
	    mt_compare(&whole.from, &whole.to) > 0)
		fail("--window=%s: it ends before it starts", request->window);
	if (ends[0].kind == END_AT_TIME || ends[1].kind == END_AT_TIME)
		add_by_time(window, reader, ends, whole);
	else
		add_interval(window, whole);
	return window;
}

GArray *
window_within(const GArray *window, struct mt_moment from, struct mt_moment to)
{
	GArray *parts = intervals_new();

	for (unsigned n = 0; n < window->len; n++) {
		const struct interval *interval =
		    &g_array_index(window, struct interval, n);

		add_interval(parts,
		    (struct interval){.from = later(interval->from, from),
			.to = earlier(interval->to, to)});
	}
	return parts;
}

static struct mt_moment
find_cut(struct mt_reader *reader, struct mt_moment from, int64_t bytes)
{
	if (!mt_find_cut(reader, &from, bytes, &from))
		fail("%s", mt_error(reader));
	return from;
}

static struct mt_moment
start_of_warming(struct mt_reader *reader, struct mt_moment from)
{
	struct mt_moment start = {.process = from.process};

	return mt_compare(&from, &start) == 0 ?
	    start :
	    later(start, find_cut(reader, from, -WARMING_BYTES));
}

GArray *
window_plan(const GArray *window, struct mt_reader *reader, unsigned wanted,
    unsigned past_kinds)
{
	unsigned kinds = wanted & ~WANT_FLAGS;
	struct mt_moment done = {.id = 0};
	GArray *plan = intervals_new();

	if (wanted & WANT_PAST_OBJECTS)
		past_kinds |= kinds & ~FREQUENT_KINDS;
	if (wanted & WANT_PAST)
		past_kinds = kinds;
	if (past_kinds != 0)
		past_kinds |= kinds & (MT_WANT_STACK | MT_WANT_IDS);
	for (unsigned n = 0; n < window->len; n++) {
		const struct interval *selected =
		    &g_array_index(window, struct interval, n);
		struct mt_moment warm = wanted & WANT_WARMING ?
		    start_of_warming(reader, selected->from) :
		    selected->from;
		unsigned opening = past_kinds == 0 && kinds & MT_WANT(MT_PUSH) ?
		    MT_WANT_OPEN_FRAMES :
		    0;

		if (past_kinds != 0)
			add_interval(plan,
			    (struct interval){done, warm, past_kinds, false});
		if (add_interval(plan,
			(struct interval){
			    warm, selected->from, kinds | opening, false}))
			opening = 0;
		add_interval(plan,
		    (struct interval){
			selected->from, selected->to, kinds | opening, true});
		done = selected->to;
	}
	return plan;
}

bool
slicer_next(struct slicer *slicer, struct interval *slice)
{
	struct mt_moment end;

	if (slicer->next == slicer->intervals->len)
		return false;
	*slice =
	    g_array_index(slicer->intervals, struct interval, slicer->next);
	if (slicer->has_cut) {
		slice->from = slicer->cut;
		slice->wanted &= ~MT_WANT_OPEN_FRAMES;
	}
	end = slice->to;
	slicer->cut = find_cut(slicer->reader, slice->from, slicer->bytes);
	slicer->has_cut = mt_compare(&slicer->cut, &end) < 0 &&
	    mt_compare(&slicer->cut, &slice->from) > 0;
	if (slicer->has_cut)
		slice->to = slicer->cut;
	else
		slicer->next++;
	return true;
}
