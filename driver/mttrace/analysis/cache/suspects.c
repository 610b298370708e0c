/*
 * A line is a suspect if it was written, passed from one thread to another, and
 * was used often enough for contention.c to count it. A scan sums up each visit
 * that a thread pays to a line, and the visits are merged in order.
 */
#include "analysis/cache/suspects.h"

#include "analysis/cache/contention.h"
#include "state/extent.h"
#include "state/shadow_memory.h"

/* Two threads that interleave change places at least this often. */
#define MIN_HANDOVERS 3

enum { PAGE_SHIFT = 6, RECENT_VISITS = 1 << 13 };

struct usage {
	uint32_t thread; /* The last to touch the line, or 0. */
	uint8_t handovers,
	    accesses; /* These stop where more would not matter. */
	bool is_written;
};

/* Accesses to one line, with none by another thread between them. */
struct visit {
	uint64_t line, accesses;
	uint32_t thread;
	bool is_written;
};

struct part {
	const struct suspects *suspects;
	bool has_accesses;
	uint32_t thread;
	GArray *visits;
	size_t turn; /* The first visit since `thread` took over. */
	uint32_t
	    recent[RECENT_VISITS]; /* By line: indexes that may be stale. */
};

static void *
new_part(const struct analysis *analysis)
{
	struct part *part = g_new0(struct part, 1);

	part->suspects = (const struct suspects *)analysis;
	part->visits = g_array_new(false, false, sizeof(struct visit));
	return part;
}

static inline void
visit_line(struct part *part, uint64_t line, bool is_write)
{
	uint32_t *index = &part->recent[line % RECENT_VISITS];
	struct visit *visit;

	if (*index < part->turn || *index >= part->visits->len ||
	    g_array_index(part->visits, struct visit, *index).line != line) {
		struct visit first = {.line = line, .thread = part->thread};

		*index = part->visits->len;
		g_array_append_val(part->visits, first);
	}
	visit = &g_array_index(part->visits, struct visit, *index);
	visit->accesses++;
	visit->is_written |= is_write;
}

static void
scan(void *data, const struct span *span, uint64_t *picks)
{
	struct part *part = data;
	const unsigned shift = part->suspects->shift;
	bool has_rivals = span->batch->process->threads > 1 ||
	    part->suspects->mappings != NULL;

	(void)picks;
	if (part->thread != span->batch->thread)
		part->turn = part->visits->len;
	part->thread = span->batch->thread;
	for (size_t i = 0; i < span->count; i++) {
		const struct mt_event *event = &span->events[i];

		if (!is_access(event))
			continue;
		part->has_accesses |= span->passes[event->site];
		for (struct extent lines = extent_of(event, shift);
		    has_rivals && lines.first <= lines.last; lines.first++)
			visit_line(part, lines.first, event->kind == MT_STORE);
	}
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
add_visit(struct suspects *suspects, const struct visit *visit)
{
	uint64_t line = shared_mappings_line(
	    suspects->mappings, suspects->process, visit->line);
	uint32_t thread =
	    thread_among_processes(suspects->process, visit->thread);
	struct usage *usage =
	    shadow_at(line >= FIRST_COMMON_LINE ? suspects->common_usage :
						  suspects->usage,
		line);

	usage->handovers += usage->handovers < MIN_HANDOVERS &&
	    usage->thread != 0 && usage->thread != thread;
	usage->thread = thread;
	usage->accesses =
	    MIN(usage->accesses + visit->accesses, 2 * MIN_IN_TURN);
	usage->is_written |= visit->is_written;
}

static void
merge(struct analysis *analysis, void *data)
{
	struct suspects *suspects = (struct suspects *)analysis;
	struct part *part = data;

	for (size_t n = 0; n < part->visits->len; n++)
		add_visit(
		    suspects, &g_array_index(part->visits, struct visit, n));
	g_array_set_size(part->visits, 0);
	part->turn = 0;
	suspects->has_accesses |= part->has_accesses;
	analysis->is_done = suspects->has_accesses && !suspects->has_rivals;
}

static void
end_part(struct analysis *analysis, void *part)
{
	(void)analysis;
	g_array_unref(((struct part *)part)->visits);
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
	return usage->handovers != 0 && usage->is_written &&
	    usage->accesses >= 2 *
		(usage->handovers == MIN_HANDOVERS ? MIN_INTERLEAVED :
						     MIN_IN_TURN);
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
