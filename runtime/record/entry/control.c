/* The program's own controls, from <mtcc.h>. */
#include "entry/append.h"
#include "process/process.h"
#include "process/schedule.h"
#include "process/slow_path.h"

static void
reschedule(void *unused)
{
	(void)unused;
	process_reschedule();
}

/* A child that shares its parent's memory leaves the change to the parent. */
static void
set_paused(bool is_paused)
{
	process_load();
	schedule_set_paused(is_paused);
	if (schedule_is_due(0) && !self.is_on_slow_path && !thread_is_shared())
		slow_path(reschedule, NULL);
}

EXPORT void
__mtcc_stand_by(void)
{
	uint64_t mask = sys_block_signals();

	process_load();
	recording_lock();
	schedule_stand_by();
	recording_unlock();
	sys_restore_signals(mask);
}

EXPORT void
mtcc_pause(void)
{
	set_paused(true);
}

EXPORT void
mtcc_resume(void)
{
	set_paused(false);
}

EXPORT void
mtcc_mark(const char *label)
{
	struct __attribute__((packed)) {
		struct log_mark head;
		char label[LOG_LABEL_MAX];
	} mark;
	size_t length = __mtcc_string_length(label, LOG_LABEL_MAX - 1);

	mark.head = (struct log_mark){TAG_MARK, length + 1};
	__builtin_memcpy(mark.label, label, length);
	mark.label[length] = '\0';
	log_append(&mark, sizeof(mark.head) + length + 1, true);
}
