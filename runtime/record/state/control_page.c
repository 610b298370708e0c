#include "state/control_page.h"

#include <assert.h>
#include <sys/shm.h>

#include "state/recording.h"

static_assert(sizeof(struct control) <= PAGE_MIN, "it must fit any page");

union control_memory __mtcc_switches;

/* The process that shared the page, or 0 if it is private. */
static int sharer;

static bool
attach_segment(void)
{
	long id = SYSCALL(
	    SYS_shmget, IPC_PRIVATE, sizeof(struct control), S_IRUSR | S_IWUSR);
	long address;

	if (id < 0)
		return false;
	address = SYSCALL(SYS_shmat, id, control_page, SHM_REMAP);
	SYSCALL(SYS_shmctl, id, IPC_RMID);
	return address >= 0;
}

static void
replace_page(void)
{
	struct abi_switches switches = control_page->switches;

	if (!attach_segment() && sharer != 0)
		sys_map_over(control_page, sizeof(struct control));
	control_page->switches = switches;
	control_page->pid = sharer = this_process.pid;
	control_page->magic = CONTROL_MAGIC;
}

void
control_page_share(void)
{
	if (sharer == 0)
		replace_page();
}

void
control_page_leave_parent(void)
{
	if (sharer != 0 && sharer != this_process.pid)
		replace_page();
}
