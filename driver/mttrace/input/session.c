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
	filter_free(session->filter);
	mt_close(session->reader);
	g_free(session);
}

void
session_start(struct session *session, unsigned wanted)
{
	mt_start(session->reader, filter_start(session->filter, wanted));
}

bool
session_next(struct session *session, struct span *span)
{
	while (!filter_next(session->filter, span)) {
		const struct mt_batch *batch;
		int result = mt_next(session->reader, &batch);

		if (result == -1)
			fail_to_read(session);
		if (result == 0) {
			progress_clear();
			return false;
		}
		progress_show(mt_progress(session->reader));
		filter_feed(session->filter, batch, true);
	}
	return true;
}

/* mt_tally() counts whole runs, so a part of one has to be read as events. */
static void
tally_events(struct session *session, uint64_t *counts)
{
	const struct mt_site *const *sites = session->program->sites;
	struct span span;

	if (session->program->kinds == MT_TRACE_COUNTS)
		fail(
		    "`counts` adds up the whole run; for a part of it, rebuild "
		    "with --mt-trace=branch,call");
	session_start(session, MT_WANT_ALL);
	while (session_next(session, &span)) {
		for (size_t i = 0; span.selected && i < span.count; i++) {
			const struct mt_event *event = &span.events[i];

			counts[event->site] +=
			    sites[event->site]->kind == event->kind;
		}
	}
}

uint64_t *
session_tally(struct session *session)
{
	uint64_t *counts = g_new0(uint64_t, session->program->site_count);

	if (request_limits_time(session->request))
		tally_events(session, counts);
	else if (!mt_tally(session->reader, session->request->thread, counts))
		fail_to_read(session);
	return counts;
}
