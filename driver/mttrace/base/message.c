#include "base/message.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

#define PROGRESS_DELAY (G_USEC_PER_SEC / 2)
#define PROGRESS_INTERVAL (G_USEC_PER_SEC / 10)
#define ERASE_LINE "\r\033[K"

static struct {
	GMutex lock; /* Two traces may be read at once. */
	int64_t due; /* 0 before the first call. */
	bool wanted, showing, silenced;
} progress;

static void
say(const char *format, va_list arguments)
{
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	g_autoptr(GString) line = g_string_new("mttrace: ");

	text_plain(line, message);
	progress_clear();
	fflush(stdout);
	fprintf(stderr, "%s\n", line->str);
}

void
notice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

void
fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
	exit(EXIT_TROUBLE);
}

void
out_of_memory(void)
{
	static atomic_flag reported = ATOMIC_FLAG_INIT;

	/* The first thread to get here ends the process. */
	while (atomic_flag_test_and_set(&reported))
		pause();
	progress_clear();
	fputs("mttrace: out of memory; allow it more (ulimit -v), or ask about "
	      "a shorter run\n",
	    stderr);
	quick_exit(EXIT_TROUBLE);
}

static void
fail_for_glib(
    const char *domain, GLogLevelFlags level, const char *message, void *unused)
{
	(void)domain, (void)level, (void)unused;
	notice("%s", message);
	quick_exit(EXIT_TROUBLE);
}

void
catch_library_errors(void)
{
	g_log_set_handler(
	    "GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, fail_for_glib, NULL);
}

void
progress_show(double share)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress.lock);

	if (progress.due == 0) {
		progress.due = g_get_monotonic_time() + PROGRESS_DELAY;
		progress.wanted = isatty(STDERR_FILENO) && !progress.silenced;
	}
	if (!progress.wanted || g_get_monotonic_time() < progress.due)
		return;
	fprintf(stderr, ERASE_LINE "mttrace: reading, %.0f%%", 100 * share);
	progress.showing = true;
	progress.due = g_get_monotonic_time() + PROGRESS_INTERVAL;
}

void
progress_clear(void)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress.lock);

	if (progress.showing)
		fputs(ERASE_LINE, stderr);
	progress.showing = false;
}

void
progress_silence(void)
{
	progress.silenced = true;
	progress.wanted = false;
}
