/* The program's own controls, from <mtcc.h>. */
#include "entry/append.h"
#include "process/process.h"
#include "state/thread.h"

static void
set_paused(bool is_paused)
{
	process_load();
	if (atomic_exchange(&recording.is_paused, is_paused) != is_paused)
		threads_announce_change();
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
