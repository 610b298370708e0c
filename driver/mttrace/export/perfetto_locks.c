#include "export/perfetto_locks.h"

#include <inttypes.h>

#include "analysis/locks/lock_times.h"
#include "base/output_file.h"
#include "base/text.h"
#include "output/event_detail.h"

#define NS_PER_US 1000
#define FIRST_LOCK_TRACK 2000000

struct lock_tracks {
	GString *out;
	uint64_t origin;
	bool *any;
	const struct mt_process *process;
	GHashTable *named; /* The threads whose track has its name. */
};

static void
begin_event(struct lock_tracks *tracks, const struct lock_interval *interval,
    char phase)
{
	output_stream(tracks->out);
	g_string_append_printf(tracks->out,
	    "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,",
	    *tracks->any ? "," : "", phase, interval->process->pid,
	    FIRST_LOCK_TRACK + interval->thread);
	*tracks->any = true;
}

static void
append_time(GString *out, const char *key, uint64_t ns)
{
	g_string_append_printf(out, "\"%s\":%" PRIu64 ".%03u,", key,
	    ns / NS_PER_US, (unsigned)(ns % NS_PER_US));
}

static void
end_event(struct lock_tracks *tracks, const struct lock_interval *interval)
{
	g_autoptr(GString) name =
	    g_string_new(interval->op == MT_SYNC_LOCK ? "hold " : "wait for ");

	if (interval->lock != NULL)
		text_lock(name, interval->lock);
	else
		g_string_append(name,
		    interval->op == MT_SYNC_ARRIVE ? "a barrier" : "a thread");
	text_literal(tracks->out, "\"cat\":\"lock\",\"name\":");
	text_json(tracks->out, name->str);
	text_literal(tracks->out, "}");
}

static void
name_track(struct lock_tracks *tracks, const struct lock_interval *interval)
{
	if (interval->process != tracks->process)
		g_hash_table_remove_all(tracks->named);
	tracks->process = interval->process;
	if (!g_hash_table_add(
		tracks->named, GUINT_TO_POINTER(interval->thread)))
		return;
	begin_event(tracks, interval, 'M');
	g_string_append_printf(tracks->out,
	    "\"name\":\"thread_name\",\"args\":{\"name\":\"thread %u, waiting\"}}",
	    interval->thread);
}

/* A thread's holds need not nest, so they are asynchronous slices. */
static void
add_hold_end(struct lock_tracks *tracks, const struct lock_interval *interval,
    char phase, uint64_t time)
{
	begin_event(tracks, interval, phase);
	append_time(tracks->out, "ts", time - tracks->origin);
	g_string_append_printf(tracks->out,
	    "\"id\":\"%u:%u:%" PRIx64 "\",\"args\":{\"thread\":%u},",
	    interval->process->pid, interval->thread,
	    interval->lock->event.address, interval->thread);
	end_event(tracks, interval);
}

static void
add_interval(void *listener, const struct lock_interval *interval)
{
	struct lock_tracks *tracks = listener;

	name_track(tracks, interval);
	if (interval->op == MT_SYNC_LOCK) {
		add_hold_end(tracks, interval, 'b', interval->start);
		add_hold_end(tracks, interval, 'e', interval->end);
		return;
	}
	begin_event(tracks, interval, 'X');
	append_time(tracks->out, "ts", interval->start - tracks->origin);
	append_time(tracks->out, "dur", interval->end - interval->start);
	end_event(tracks, interval);
}

static bool
has_threads(const struct mt_program *program)
{
	for (size_t i = 0; i < program->process_count; i++)
		if (program->processes[i]->threads > 1)
			return true;
	return false;
}

void
perfetto_add_locks(
    struct session *session, GString *out, uint64_t origin, bool *any)
{
	if (!(session->program->kinds & MT_TRACE_SYNC) ||
	    !has_threads(session->program))
		return;
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	struct lock_tracks tracks = {out, origin, any, NULL, named};
	struct lock_times *times = lock_times_new(session);

	times->tell = add_interval;
	times->listener = &tracks;
	analysis_run(session, &times->analysis);
	lock_times_free(times);
}
