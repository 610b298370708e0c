#include "state/recording.h"

#include <sys/param.h>

enum { FIRST_ARENA_SIZE = 512, ARENA_SIZE = 64 * KIB, CACHE_LINE = 64 };

struct recording recording;
struct this_process this_process;

static _Alignas(CACHE_LINE) char first_arena[FIRST_ARENA_SIZE];
static char *arena = first_arena;
static size_t arena_left = sizeof(first_arena);

bool
process_is_vfork_child(void)
{
	return this_process.pid != 0 && this_process.pid != SYSCALL(SYS_getpid);
}

void *
recording_allocate(size_t size)
{
	size = roundup(size, CACHE_LINE);
	if (size > arena_left) {
		arena = sys_map(MAX(size, ARENA_SIZE));
		arena_left = arena == NULL ? 0 : MAX(size, ARENA_SIZE);
		if (arena == NULL)
			return NULL;
	}
	arena_left -= size;
	arena += size;
	return arena - size;
}

void
recording_forget_parent(void)
{
	arena_left = 0;
	recording.state = RECORDING_NOT_STARTED;
	recording.output = OUTPUT_OWN;
	recording.is_threaded = false;
	recording.threads = 0;
}
