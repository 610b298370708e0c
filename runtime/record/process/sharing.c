#include "process/sharing.h"

#include <errno.h>

#include "base/text.h"
#include "file/output.h"
#include "mttrace.h"
#include "process/process.h"
#include "state/thread.h"

static THREAD_LOCAL _Atomic uint32_t children;

/* Known only while there is no other. */
static THREAD_LOCAL _Atomic int only_child;

static void
begin_gap(void *unused)
{
	static atomic_bool has_complained;

	(void)unused;
	process_start();
	if (self.stream == NULL)
		self.stream = stream_take();
	if (!stream_make_room(self.stream, __mtcc_thread.cursor))
		return;
	stream_begin_gap(self.stream, self.stream->parked, MT_GAP_UNWRITABLE);
	output_set_state(FILE_LOST_EVENTS, 0);
	if (!atomic_exchange(&has_complained, true))
		complain(
		    "a thread is not recorded while a child of clone() shares its "
		    "thread-local variables; a thread from pthread_create() would be");
}

void
sharing_begin(void)
{
	only_child = 0;
	if (children == 0)
		thread_shelter(begin_gap, NULL);
	children++;
	thread_force_check();
}

void
sharing_name_child(int child)
{
	static THREAD_LOCAL bool has_had_several;

	has_had_several |= children > 1;
	if (child < 0)
		sharing_end();
	else if (!has_had_several)
		only_child = child;
}

void
sharing_end(void)
{
	children--;
}

/* One that exits or is killed does not say so, and a fork leaves all behind. */
bool
sharing_goes_on(void)
{
	int child;

	if (children == 0)
		return false;
	if (!unforked.is_current)
		children = 0;
	if ((child = only_child) != 0 && SYSCALL(SYS_kill, child, 0) == -ESRCH)
		children = 0;
	return children != 0;
}
