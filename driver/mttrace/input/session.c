#include "input/session.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/message.h"
#include "base/output_file.h"
#include "input/filter.h"
#include "input/sample.h"
#include "input/source_paths.h"
#include "input/traces/attach.h"
#include "input/traces/launch.h"
#include "input/traces/live.h"
#include "input/traces/trace_files.h"

#define MAX_WARNINGS 5

/* A smaller trace is read in less time than a second thread takes to start. */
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
	sample_check(session->request, session->program);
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
add_traces_of_run(struct session *session)
{
	add_directory(session, temporary_directory());
	if (mt_program(session->reader)->process_count == 0)
		fail("%s wrote no trace; build it with mtcc, and if with "
		     "--mt-standby, set MTCC_SAMPLE=100%%",
		    session->request->program[0]);
}

static void
add_run(struct session *session)
{
	sample_check_environment(session->request);
	run_finish(run_start((struct launch){.argv = session->request->program,
	    .directory = temporary_directory(),
	    .output = STDERR_FILENO}));
	add_traces_of_run(session);
}

/* Root may record the process of another user, which must reach the file. */
static void
add_window(struct session *session)
{
	const struct request *request = session->request;
	g_autofree char *path = NULL;

	if (geteuid() == 0)
		chmod(temporary_directory(), S_IRWXU | S_IXGRP | S_IXOTH);
	path = attach_record(
	    request->pid, request->duration, temporary_directory());
	add_path(session, path);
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

	if (request->program == NULL && request->pid == 0 &&
	    request->traces[0] == NULL) {
		g_autofree char *newest = newest_trace();

		return session_open_path(request, newest);
	}
	session = session_new(request);
	for (char **path = request->traces; *path != NULL; path++)
		add_path(session, *path);
	if (request->program != NULL)
		add_run(session);
	if (request->pid != 0)
		add_window(session);
	return session_ready(session);
}

static bool
is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value != NULL && *value != '\0';
}

static bool
is_limited(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) != 0 ||
	    limit.rlim_cur != RLIM_INFINITY;
}

/*
 * Tables for LIVE_SITES_MAX take much address space, though little memory. The
 * shared memory counts as a file, and holds far less of a run than one on disk.
 */
static bool
can_be_live(const struct request *request)
{
	return request->program != NULL && request->traces[0] == NULL &&
	    request->window == NULL && !is_set("MTCC_RING") &&
	    !is_set("MTCC_SAMPLE") && !is_limited(RLIMIT_AS) &&
	    !is_limited(RLIMIT_DATA) && !is_limited(RLIMIT_FSIZE);
}

static void
take_round(struct session *session)
{
	const struct mt_program *program = mt_program(session->reader);

	if (!live_advance(session->live, session->reader)) {
		session->live = NULL;
		add_traces_of_run(session);
	}
	if (program->site_count > site_capacity(program))
		fail(
		    "%s is too large to be read as it runs; use 'mttrace record' first",
		    session->request->program[0]);
}

struct session *
session_open_for_one_pass(const struct request *request)
{
	struct session *session;

	if (!can_be_live(request))
		return session_open(request);
	session = session_new(request);
	session->live = live_start(request->program, temporary_directory());
	take_round(session);
	return session_ready(session);
}

/*
 * A live pass and its tally advance together. A filter that depends on earlier
 * events has only one state, so it cannot serve both.
 */
struct session *
session_open_for_pass_and_tally(const struct request *request)
{
	struct session *session = request_limits_time(request) ?
	    session_open(request) :
	    session_open_for_one_pass(request);

	if (session->live != NULL)
		session->early_tally =
		    g_new0(uint64_t, site_capacity(session->program));
	return session;
}

bool
session_next_round(struct session *session)
{
	if (session->live == NULL)
		return false;
	if (session->early_tally != NULL)
		session_tally_round(session, session->early_tally);
	take_round(session);
	session->has_lost_start = true;
	source_paths_note(session->program);
	filter_add_sites(session->filter);
	g_array_unref(session->window);
	session->window = window_find(session->request, session->reader);
	return true;
}

void
session_close(struct session *session)
{
	g_clear_pointer(&session->early_tally, g_free);
	while (session_next_round(session))
		continue;
	progress_clear();
	session_warn(session);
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
	g_assert(!session->has_lost_start);
	session->read_kinds =
	    filter_start(session->filter, kinds_meant(wanted));
	return window_plan(window, session->reader, session->read_kinds,
	    session->request->first_mark != NULL ? MT_WANT(MT_MARK) : 0);
}

GArray *
session_plan(struct session *session, unsigned wanted)
{
	return plan_window(session, session->window, wanted);
}

/* The pass already knows the frames that are open. */
GArray *
session_plan_round(const struct session *session)
{
	GArray *plan = window_plan(
	    session->window, session->reader, session->read_kinds, 0);

	for (unsigned n = 0; n < plan->len; n++)
		g_array_index(plan, struct interval, n).wanted &=
		    ~MT_WANT_OPEN_FRAMES;
	return plan;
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

		if (batch == NULL && session_next_round(session)) {
			start_plan(session, session_plan_round(session));
			continue;
		}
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
