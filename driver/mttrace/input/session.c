#include "input/session.h"

#include <signal.h>
#include <unistd.h>

#include "base/message.h"
#include "base/output_file.h"
#include "input/filter.h"
#include "input/launch.h"
#include "input/source_paths.h"
#include "input/source_text.h"
#include "input/trace_files.h"

#define MAX_WARNINGS 5

/* Less of a trace is read sooner than another thread can start on it. */
#define MIN_BYTES_FOR_A_JOB (16 << 10)

struct owned {
	void *thing;
	GDestroyNotify free_thing;
};

static void
free_owned(void *data)
{
	const struct owned *owned = data;

	owned->free_thing(owned->thing);
}

void
session_own(struct session *session, void *thing, GDestroyNotify free_thing)
{
	struct owned owned = {thing, free_thing};

	g_array_append_val(session->owned, owned);
}

static struct session *
session_new(const struct request *request)
{
	struct session *session = g_new0(struct session, 1);

	session->request = request;
	session->owned = g_array_new(false, false, sizeof(struct owned));
	g_array_set_clear_func(session->owned, free_owned);
	if ((session->reader = mt_open()) == NULL)
		fail("out of memory");
	return session;
}

static struct session *
session_ready(struct session *session)
{
	session->program = mt_program(session->reader);
	source_paths_note(session->program);
	session->filter = filter_new(session->request, session->program,
	    site_capacity(session->program));
	session->site_passes = session->filter->site_passes;
	session->window = window_find(session->request, session->reader);
	session_start(session, MT_WANT_ALL);
	return session;
}

static __attribute__((noreturn)) void
fail_to_read(const struct session *session)
{
	fail("%s", mt_error(session->reader));
}

/*
 * One process that died while making its file must not hide the others.
 * Returns false if there is no trace at all.
 */
static bool
add_directory(struct session *session, const char *directory)
{
	g_autoptr(GPtrArray) paths = traces_in(directory);
	bool any = false;

	for (size_t i = 0; i < paths->len; i++) {
		if (mt_add(session->reader, paths->pdata[i]))
			any = true;
		else if (!any && i + 1 == paths->len)
			fail_to_read(session);
		else if (session->unreadable++ < MAX_WARNINGS)
			notice("warning: passing over %s",
			    mt_error(session->reader));
	}
	return any;
}

static void
add_path(struct session *session, const char *path)
{
	if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
		if (!mt_add(session->reader, path))
			fail_to_read(session);
	} else if (!add_directory(session, path)) {
		fail("%s: no trace (*.mtt) in this directory; 'mttrace record' "
		     "makes them",
		    path);
	}
}

static void
add_run(struct session *session, char **argv)
{
	program_record(argv, temporary_directory(), STDERR_FILENO);
	if (!add_directory(session, temporary_directory()))
		fail("%s wrote no trace; build it with mtcc", argv[0]);
}

struct session *
session_open_path(const struct request *request, const char *path)
{
	struct session *session = session_new(request);

	add_path(session, path);
	return session_ready(session);
}

struct session *
session_open(const struct request *request)
{
	struct session *session;

	if (request->program == NULL && request->traces[0] == NULL) {
		g_autofree char *newest = newest_trace();

		return session_open_path(request, newest);
	}
	session = session_new(request);
	for (char **path = request->traces; *path != NULL; path++)
		add_path(session, *path);
	if (request->program != NULL)
		add_run(session, request->program);
	return session_ready(session);
}

static void
warn_of_shortfalls(const struct mt_program *program)
{
	size_t incomplete = 0;

	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		if (!process->complete && incomplete++ < MAX_WARNINGS)
			notice("warning: %s is incomplete: %s", process->path,
			    mt_shortfall(process));
	}
	if (incomplete > MAX_WARNINGS)
		notice("warning: %zu more traces are incomplete",
		    incomplete - MAX_WARNINGS);
}

/* Derived counts rest on each frame having stopped at a call, as abort() is. */
static void
warn_of_torn_counts(const struct mt_program *program)
{
	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		if (process->signal != 0 && process->signal != SIGABRT) {
			notice(
			    "warning: a signal killed process %u, so `counts` "
			    "may be off by one in the function that was running",
			    process->pid);
			return;
		}
	}
}

void
session_close(struct session *session)
{
	progress_clear();
	warn_of_shortfalls(session->program);
	source_warn_of_changes(session->program);
	if (session->program->kinds & MT_TRACE_COUNTS)
		warn_of_torn_counts(session->program);
	g_array_unref(session->owned);
	g_array_unref(session->window);
	g_array_unref(session->plan);
	filter_free(session->filter);
	mt_close(session->reader);
	g_free(session);
}

struct mt_reader *
session_cursor(const struct session *session)
{
	struct mt_reader *cursor = mt_cursor(session->reader);

	if (cursor == NULL)
		out_of_memory();
	return cursor;
}

unsigned
session_jobs(const struct session *session)
{
	uint64_t bytes = 0;

	for (size_t n = 0; n < session->program->process_count; n++)
		bytes += session->program->processes[n]->bytes;
	return MIN(session->request->jobs, 1 + bytes / MIN_BYTES_FOR_A_JOB);
}

void
session_bounds(
    const struct session *session, struct mt_moment *from, struct mt_moment *to)
{
	const struct interval *window =
	    (struct interval *)session->window->data;
	size_t count = session->window->len;

	*from = count != 0 ? window[0].from : mt_end(session->reader);
	*to = count != 0 ? window[count - 1].to : *from;
}

struct mt_moment
session_cut(struct session *session, struct mt_moment from, int64_t bytes)
{
	if (!mt_find_cut(session->reader, &from, bytes, &from))
		fail_to_read(session);
	return from;
}

static GArray *
plan_window(struct session *session, const GArray *window, unsigned wanted)
{
	return window_plan(window, session->reader,
	    filter_start(session->filter, kinds_meant(wanted)),
	    session->request->first_mark != NULL ? MT_WANT(MT_MARK) : 0);
}

GArray *
session_plan(struct session *session, unsigned wanted)
{
	return plan_window(session, session->window, wanted);
}

static void
start_plan(struct session *session, GArray *plan)
{
	g_clear_pointer(&session->plan, g_array_unref);
	session->plan = plan;
	session->next_interval = 0;
}

void
session_start(struct session *session, unsigned wanted)
{
	start_plan(session, session_plan(session, wanted));
}

void
session_start_between(struct session *session, unsigned wanted,
    struct mt_moment from, struct mt_moment to)
{
	g_autoptr(GArray) window = window_within(session->window, from, to);

	start_plan(session, plan_window(session, window, wanted));
}

static const struct interval *
planned(const struct session *session, size_t n)
{
	return &g_array_index(session->plan, struct interval, n);
}

/* Returns NULL at the end of the plan. */
static const struct mt_batch *
next_batch(struct session *session)
{
	const struct mt_batch *batch;
	int result =
	    session->next_interval != 0 ? mt_next(session->reader, &batch) : 0;

	while (result == 0 && session->next_interval < session->plan->len) {
		const struct interval *next =
		    planned(session, session->next_interval++);

		mt_seek(session->reader, next->wanted, &next->from, &next->to);
		result = mt_next(session->reader, &batch);
	}
	if (result == -1)
		fail_to_read(session);
	return result == 1 ? batch : NULL;
}

bool
session_next(struct session *session, struct span *span)
{
	while (!filter_next(session->filter, span)) {
		const struct mt_batch *batch = next_batch(session);

		if (batch == NULL) {
			progress_clear();
			return false;
		}
		progress_show(mt_progress(session->reader));
		filter_feed(session->filter, batch,
		    planned(session, session->next_interval - 1)->is_selected);
	}
	return true;
}

bool
session_is_complete(const struct session *session)
{
	for (size_t i = 0; i < session->program->process_count; i++)
		if (!session->program->processes[i]->complete)
			return false;
	return session->unreadable == 0;
}
