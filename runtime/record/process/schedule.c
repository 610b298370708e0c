#include "process/schedule.h"

#include "file/catalog.h"
#include "file/output.h"
#include "heap/snapshot.h"
#include "process/fatal.h"
#include "process/sampler.h"
#include "process/window.h"
#include "state/control_page.h"
#include "state/settings.h"
#include "state/thread.h"

static atomic_bool wants_pause, has_new_request;
static bool is_standby;

/* A standby program defers output_open(), and keeps its argument until then. */
static bool is_deferred, is_forked;

static void
make_switchable(void)
{
	if (settings.is_privileged || recording.is_switchable)
		return;
	control_page_share();
	snapshot_start_remembering();
	recording.is_switchable = true;
}

void
schedule_start(void)
{
	recording.is_paused = wants_pause = settings.starts_paused;
	if (wants_pause || settings.sample != 0)
		make_switchable();
	if (settings.ring != 0)
		snapshot_start_remembering();
}

void
schedule_stand_by(void)
{
	if (recording.state == RECORDING_NOT_STARTED && !is_standby) {
		recording.is_paused = wants_pause =
		    settings.starts_paused || !settings.has_share;
		make_switchable();
	}
	is_standby = true;
	if (!recording.is_paused)
		SWITCH_SET(runs_traced, true);
}

bool
schedule_is_standby(void)
{
	return is_standby;
}

void
schedule_set_paused(bool is_paused)
{
	if (atomic_exchange(&wants_pause, is_paused) == is_paused)
		return;
	has_new_request = true;
	threads_announce_change();
}

static bool
is_sampling(void)
{
	return settings.sample != 0 && !wants_pause && !window_is_open();
}

bool
schedule_is_due(uint64_t bytes)
{
	return has_new_request ||
	    (recording.is_switchable &&
		((is_sampling() && sampler_is_due(bytes)) || window_is_due()));
}

static void
open_trace(void)
{
	is_deferred = false;
	recording.state = RECORDING_NOT_STARTED;
	output_open(is_forked);
	catalog_catch_up();
	fatal_watch();
}

void
schedule_open_trace(bool is_child)
{
	is_forked = is_child;
	catalog_start();
	if ((is_deferred = is_standby && wants_pause)) {
		recording.state = RECORDING_STOPPED;
	} else {
		open_trace();
		if (is_forked && !wants_pause)
			snapshot_write();
	}
	recording.is_paused = wants_pause;
	has_new_request = recording.is_switchable;
}

static bool
should_pause(void)
{
	if (window_is_open())
		return false;
	return wants_pause || (settings.sample != 0 && !sampler_is_in_burst());
}

/* Other threads go on allocating while the first snapshot is written. */
static void
resume(void)
{
	if (is_deferred && !window_is_open())
		open_trace();
	snapshot_write();
	recording.is_paused = false;
	threads_announce_change();
	if (recording.is_threaded)
		snapshot_write();
	sampler_note_resumed();
}

/*
 * Chooses between the plain code and the traced code. mttrace and the timer
 * only ever set the switch, after they have made their request, so the requests
 * are checked again after it may have been cleared.
 */
static void
choose_code(void)
{
	SWITCH_SET(runs_traced,
	    recording.state == RECORDING_STARTED && !recording.is_paused);
	if (control_page->asked != control_page->answered ||
	    (is_sampling() && !sampler_has_timer() &&
		recording.state == RECORDING_STARTED))
		SWITCH_SET(runs_traced, true);
}

void
schedule_update(void)
{
	uint32_t generation = recording.generation;

	has_new_request = false;
	if (wants_pause)
		make_switchable();
	window_close_if_due();
	window_open_if_asked(wants_pause || settings.sample != 0);
	if (is_sampling())
		sampler_advance(is_standby);
	if (should_pause()) {
		if (!atomic_exchange(&recording.is_paused, true) ||
		    generation != recording.generation)
			threads_announce_change();
	} else if (recording.is_paused || generation != recording.generation) {
		resume();
	}
	sampler_note_share();
	window_answer();
	choose_code();
}
