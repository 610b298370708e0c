#include "process/ending.h"

#include "compress/compressor.h"
#include "file/output.h"
#include "heap/snapshot.h"
#include "helper/timer.h"
#include "process/sampler.h"
#include "process/slow_path.h"
#include "state/settings.h"

static void
finish_ring(void *unused)
{
	(void)unused;
	recording_lock();
	snapshot_write_for_ring();
	recording_unlock();
}

void
ending_stop_helpers(void)
{
	compressor_stop();
	timer_stop();
}

void
ending_note(uint32_t flags)
{
	if (settings.ring != 0 && !self.is_on_slow_path && !thread_has_clone())
		slow_path(finish_ring, NULL);
	sampler_note_share();
	output_note_time();
	output_set_ending(flags, 0);
	ending_stop_helpers();
}
