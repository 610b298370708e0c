/*
 * A line is a suspect if it may have been written, and used by two threads,
 * often enough for contention.c to count that. A scan sums up each visit that a
 * thread pays to a line, and the visits are merged in order.
 */
#include "analysis/cache/sharing/suspects.h"

#include "analysis/cache/sharing/contention.h"
#include "analysis/event_bits.h"
#include "state/extent.h"
#include "state/maps/shadow_memory.h"

/* Two threads that interleave change places at least this often. */
#define MIN_HANDOVERS 3

enum { PAGE_SHIFT = 6, OPEN_VISITS = 1 << 12 };

/* The counts stop where more would not matter. */
struct usage {
	/* The first two to touch it and the latest, or zeros. */
	uint32_t first_thread, second_thread, thread;
	uint8_t by_first, by_others; /* Accesses. */
	uint8_t stores;
	uint8_t handovers : 2;
	bool has_third_thread : 1;
};

#define A_STORE (UINT64_C(1) << 32)

/* Accesses to one line, with none by another thread between them. */
struct visit {
	uint64_t line;
	/* Accesses + A_STORE * stores. A part has too few to overflow. */
	uint64_t counts;
};

/* The visits up to `end` are of this thread. */
struct turn {
	uint32_t thread;
	size_t end;
};

struct part {
	const struct suspects *suspects;
	bool has_accesses;
	uint32_t thread;
	GArray *visits, *turns;		/* Those that have ended. */
	struct visit open[OPEN_VISITS]; /* By line. */
	uint16_t used[OPEN_VISITS];
	size_t used_count;
};

/* No line has a number so great. */
static const struct visit unused = {.line = UINT64_MAX};

static void *
new_part(const struct analysis *analysis)
{
	struct part *part = g_new0(struct part, 1);

	part->suspects = (const struct suspects *)analysis;
	part->visits = g_array_new(false, false, sizeof(struct visit));
	part->turns = g_array_new(false, false, sizeof(struct turn));
	for (size_t n = 0; n < OPEN_VISITS; n++)
		part->open[n] = unused;
	return part;
}

static __attribute__((noinline)) void
begin_visit(struct part *part, struct visit *visit, uint64_t line)
{
	if (visit->counts != 0)
		g_array_append_vals(part->visits, visit, 1);
	else
		part->used[part->used_count++] = visit - part->open;
	*visit = (struct visit){.line = line};
}

static inline void
visit_line(struct part *part, uint64_t line, enum mt_kind kind)
{
	struct visit *visit = &part->open[line % OPEN_VISITS];

	if (G_UNLIKELY(visit->line != line))
		begin_visit(part, visit, line);
	visit->counts += 1 + kind * A_STORE;
}

static void
end_turn(struct part *part)
{
	if (part->used_count == 0)
		return;
	for (; part->used_count != 0; part->used_count--) {
		struct visit *visit =
		    &part->open[part->used[part->used_count - 1]];

		g_array_append_vals(part->visits, visit, 1);
		*visit = unused;
	}
	g_array_append_vals(
	    part->turns, &(struct turn){part->thread, part->visits->len}, 1);
}

static void
report_absurd_lengths(const struct span *span)
{
	for (size_t n = 0; n < span->count; n++)
		if (is_access(&span->events[n]))
			extent_bytes(&span->events[n]);
}

static __attribute__((noinline)) void
visit_lines(struct part *part, const struct mt_event *access)
{
	for (struct extent lines = extent_of(access, part->suspects->shift);
	    lines.first <= lines.last; lines.first++)
		visit_line(part, lines.first, access->kind);
}

static inline __attribute__((always_inline)) void
visit_all(struct part *part, unsigned shift, const struct span *span)
{
	for (size_t first = 0; first < span->count; first += WORD_EVENTS) {
		const struct mt_event *events = &span->events[first];

		for (uint64_t bits = event_bits(span, first, MT_WANT_ACCESSES);
		    bits != 0; bits &= bits - 1) {
			const struct mt_event *access =
			    &events[__builtin_ctzll(bits)];

			if (G_LIKELY(is_within_line(access, shift)))
				visit_line(part, access->address >> shift,
				    access->kind);
			else
				visit_lines(part, access);
		}
	}
}

static void
scan(void *data, const struct span *span, uint64_t *picks)
{
	const struct mt_event *event = span->events;
	struct part *part = data;
	const unsigned shift = part->suspects->shift;

	(void)picks;
	for (size_t n = 0; !part->has_accesses && n < span->count; n++)
		part->has_accesses =
		    is_access(&event[n]) && span->passes[event[n].site];
	if (span->batch->process->threads <= 1 &&
	    part->suspects->mappings == NULL) {
		report_absurd_lengths(span);
		return;
	}
	if (part->thread != span->batch->thread)
		end_turn(part);
	part->thread = span->batch->thread;
	if (shift == USUAL_SHIFT)
		visit_all(part, USUAL_SHIFT, span);
	else
		visit_all(part, shift, span);
}

static bool
has_threads(const struct mt_program *program)
{
	for (size_t n = 0; n < program->process_count; n++)
		if (program->processes[n]->threads > 1)
			return true;
	return false;
}

static void
add_visit(struct suspects *suspects, uint32_t thread, const struct visit *visit)
{
	uint64_t line = shared_mappings_line(
	    suspects->mappings, suspects->process, visit->line);
	struct usage *usage =
	    shadow_at(line >= FIRST_COMMON_LINE ? suspects->common_usage :
						  suspects->usage,
		line);
	uint8_t *accesses = &usage->by_others;

	if (usage->thread == 0)
		usage->first_thread = usage->thread = thread;
	if (thread == usage->first_thread)
		accesses = &usage->by_first;
	else if (usage->second_thread == 0)
		usage->second_thread = thread;
	else if (thread != usage->second_thread)
		usage->has_third_thread = true;
	usage->handovers +=
	    usage->handovers < MIN_HANDOVERS && usage->thread != thread;
	usage->thread = thread;
	*accesses = MIN(*accesses + visit->counts % A_STORE, 2 * MIN_IN_TURN);
	usage->stores =
	    MIN(usage->stores + visit->counts / A_STORE, MIN_IN_TURN);
}

static void
merge(struct analysis *analysis, void *data)
{
	struct suspects *suspects = (struct suspects *)analysis;
	struct part *part = data;

	end_turn(part);
	for (size_t i = 0, n = 0; i < part->turns->len; i++) {
		const struct turn *turn =
		    &g_array_index(part->turns, struct turn, i);
		uint32_t thread =
		    thread_among_processes(suspects->process, turn->thread);

		for (; n < turn->end; n++)
			add_visit(suspects, thread,
			    &g_array_index(part->visits, struct visit, n));
	}
	g_array_set_size(part->visits, 0);
	g_array_set_size(part->turns, 0);
	suspects->has_accesses |= part->has_accesses;
	analysis->is_done = suspects->has_accesses && !suspects->has_rivals;
}

static void
end_part(struct analysis *analysis, void *part)
{
	(void)analysis;
	g_array_unref(((struct part *)part)->visits);
	g_array_unref(((struct part *)part)->turns);
	g_free(part);
}

static void
begin_process(struct analysis *analysis, const struct mt_process *process)
{
	struct suspects *suspects = (struct suspects *)analysis;

	suspects->process = process;
	suspects->usage = shadow_new(sizeof(struct usage), PAGE_SHIFT);
}

static bool
is_suspect(const struct usage *usage)
{
	unsigned least =
	    usage->handovers == MIN_HANDOVERS ? MIN_INTERLEAVED : MIN_IN_TURN;

	return usage->stores >= least && usage->by_others >= least &&
	    (usage->by_first >= least ||
		(usage->has_third_thread && usage->by_others >= 2 * least));
}

static GArray *
list_suspects(const struct shadow_memory *usage)
{
	GArray *lines = NULL;
	uint64_t line;

	for (size_t n = 0; n < shadow_count(usage); n++) {
		if (!is_suspect(shadow_nth(usage, n, &line)))
			continue;
		if (lines == NULL)
			lines = g_array_new(false, false, sizeof(line));
		g_array_append_val(lines, line);
	}
	return lines;
}

static void
end_process(struct analysis *analysis, struct state *state)
{
	struct suspects *suspects = (struct suspects *)analysis;

	suspects->by_process[state->process->index] =
	    list_suspects(suspects->usage);
	shadow_free(suspects->usage);
}

GArray *
suspects_in_common(const struct suspects *suspects)
{
	return list_suspects(suspects->common_usage);
}

struct suspects *
suspects_new(struct session *session, unsigned shift)
{
	static const struct analysis_methods methods = {
	    .begin_process = begin_process,
	    .end_process = end_process,
	    .scan = scan,
	    .new_part = new_part,
	    .merge = merge,
	    .end_part = end_part};
	const struct mt_program *program = session->program;
	struct suspects *suspects = g_new(struct suspects, 1);

	*suspects = (struct suspects){
	    .analysis = {.methods = &methods, .events = MT_WANT_ACCESSES},
	    .program = program,
	    .shift = shift,
	    .mappings = shared_mappings_find(session, shift),
	    .common_usage = shadow_new(sizeof(struct usage), PAGE_SHIFT),
	    .by_process = g_new0(GArray *, program->process_count)};
	suspects->has_rivals =
	    has_threads(program) || suspects->mappings != NULL;
	return suspects;
}

void
suspects_free(struct suspects *suspects)
{
	for (size_t n = 0; n < suspects->program->process_count; n++)
		g_clear_pointer(&suspects->by_process[n], g_array_unref);
	g_free(suspects->by_process);
	g_clear_pointer(&suspects->mappings, shared_mappings_free);
	shadow_free(suspects->common_usage);
	g_free(suspects);
}
