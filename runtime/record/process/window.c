#include "process/window.h"

#include <string.h>

#include "file/catalog.h"
#include "file/output.h"
#include "process/fatal.h"
#include "state/control_page.h"

/* Reading the clock is a system call, so it is done only once in so long. */
enum { MICROSECONDS_PER_READING = 100 };

/* The request that was last looked at. */
static uint32_t request;
static uint64_t opening_time;

bool
window_is_open(void)
{
	return recording.output == OUTPUT_WINDOW;
}

static bool
is_asked(void)
{
	return control_page->asked != control_page->answered;
}

static bool
is_late(void)
{
	return sys_nanoseconds() >= control_page->deadline;
}

bool
window_is_due(void)
{
	static _Atomic uint64_t last_reading;
	uint64_t ticks;

	if (is_asked())
		return true;
	if (!window_is_open() ||
	    (ticks = arch_ticks()) - last_reading <
		arch_ticks_in(MICROSECONDS_PER_READING))
		return false;
	last_reading = ticks;
	return is_late();
}

static void
tell(_Atomic uint32_t *word)
{
	*word = request;
	sys_wake(word);
}

void
window_close_if_due(void)
{
	if (!window_is_open() || (!is_asked() && !is_late()))
		return;
	recording.is_paused = true;
	output_close_window();
	tell(&control_page->closed);
	catalog_catch_up();
}

static enum control_refusal
open_window(void)
{
	char path[sizeof(control_page->path)];

	opening_time = sys_nanoseconds();
	memcpy(path, control_page->path, sizeof(path));
	path[sizeof(path) - 1] = '\0';
	control_page->error = -output_open_window(path, control_page->limit);
	if (control_page->error != 0)
		return CONTROL_CANNOT_WRITE;
	catalog_catch_up();
	fatal_watch();
	return CONTROL_ACCEPTED;
}

void
window_open_if_asked(bool is_paused)
{
	if (window_is_open())
		return;
	if ((request = control_page->asked) == control_page->answered)
		return;
	if (!is_paused)
		control_page->refusal = CONTROL_IS_RECORDING;
	else
		control_page->refusal =
		    is_late() ? CONTROL_ACCEPTED : open_window();
}

void
window_answer(void)
{
	uint64_t deadline = control_page->deadline;

	if (request == control_page->answered)
		return;
	if (window_is_open() && deadline != 0)
		COMPARE_AND_SET(&control_page->deadline, deadline,
		    deadline + (sys_nanoseconds() - opening_time));
	tell(&control_page->answered);
	if (!window_is_open())
		tell(&control_page->closed);
}
