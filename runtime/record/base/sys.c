#include "base/sys.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>

enum { UNLOCKED, LOCKED, CONTENDED };
enum { SPINS = 2000, NO_SUCH_OPERATION = -1 };

/*
 * The ranges that sys_map() has returned. Once this is full, no more are
 * listed.
 */
static struct {
	_Atomic uintptr_t start;
	size_t size;
} mappings[256];

static void
list_mapping(uintptr_t start, size_t size)
{
	for (size_t i = 0; i < sizeof(mappings) / sizeof(*mappings); i++) {
		if (mappings[i].start == 0 &&
		    COMPARE_AND_SET(&mappings[i].start, 0, start)) {
			mappings[i].size = size;
			return;
		}
	}
}

bool
sys_has_mapped(uintptr_t address)
{
	for (size_t i = 0;
	    i < sizeof(mappings) / sizeof(*mappings) && mappings[i].size != 0;
	    i++)
		if (mappings[i].start != 0 &&
		    address - mappings[i].start < mappings[i].size)
			return true;
	return false;
}

void
sys_unmap(void *start, size_t size)
{
	for (size_t i = 0; i < sizeof(mappings) / sizeof(*mappings); i++)
		if (mappings[i].start == (uintptr_t)start)
			mappings[i].start = 0;
	SYSCALL(SYS_munmap, start, size);
}

/* The kernel rejects an address that does not start a page. */
size_t
sys_page_size(void)
{
	size_t size = PAGE_MIN;

	while (size < ARCH_PAGE_MAX &&
	    SYSCALL(SYS_mprotect, size, 0, PROT_NONE) == -EINVAL)
		size *= 2;
	return size;
}

uint64_t
sys_clock(int clock)
{
	struct timespec now = {0};

	SYSCALL(SYS_clock_gettime, clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

uint64_t
sys_nanoseconds(void)
{
	return sys_clock(CLOCK_MONOTONIC);
}

bool
sys_wait(const volatile void *word, uint32_t value, uint64_t nanoseconds)
{
	struct timespec time = {nanoseconds / SECOND, nanoseconds % SECOND};
	long result = SYSCALL(SYS_futex, word, FUTEX_WAIT, value, &time);

	return result == 0 || result == -EAGAIN;
}

void
sys_wake(const volatile void *word)
{
	SYSCALL(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

void
sys_map_over(void *start, size_t size)
{
	SYSCALL(SYS_mmap, start, size, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1);
}

void *
sys_map(size_t size)
{
	long address = SYSCALL(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1);

	if (address < 0)
		return NULL;
	list_mapping(address, size);
	return (void *)address;
}

/* The kernel reads the mask before it rejects the invalid operation. */
static bool
word_is_readable(uintptr_t address)
{
	address &= -sizeof(uint64_t);
	return address != 0 &&
	    SYSCALL(SYS_rt_sigprocmask, NO_SUCH_OPERATION, address, NULL,
		sizeof(uint64_t)) == -EINVAL;
}

bool
sys_is_readable(const void *start, size_t size)
{
	uintptr_t first = (uintptr_t)start;

	for (uintptr_t page = first / PAGE_MIN + 1;
	    page <= (first + size - 1) / PAGE_MIN; page++)
		if (!word_is_readable(page * PAGE_MIN))
			return false;
	return word_is_readable(first);
}

bool
sys_peek(void *to, const void *from, size_t size)
{
	struct iovec local = {to, size}, remote = {(void *)from, size};
	long copied = SYSCALL(
	    SYS_process_vm_readv, SYSCALL(SYS_gettid), &local, 1, &remote, 1);

	if (copied != -ENOSYS && copied != -EPERM)
		return copied == (long)size;
	if (!sys_is_readable(from, size))
		return false;
	memcpy(to, from, size);
	return true;
}

uint64_t
sys_hold_signals(uint64_t set)
{
	uint64_t old = 0;

	SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &set, &old, sizeof(set));
	return old;
}

uint64_t
sys_block_signals(void)
{
	return sys_hold_signals(UINT64_MAX);
}

void
sys_restore_signals(uint64_t mask)
{
	SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

static void
discard_signal(int number)
{
	uint64_t set = signal_bit(number);
	struct timespec at_once = {0};

	SYSCALL(SYS_rt_sigtimedwait, &set, NULL, &at_once, sizeof(set));
}

long
sys_write(int fd, const struct iovec *parts, int count, int64_t offset)
{
	long written = offset == -1 ?
	    SYSCALL(SYS_writev, fd, parts, count) :
	    SYSCALL(SYS_pwritev, fd, parts, count, offset);

	if (written == -EFBIG)
		discard_signal(SIGXFSZ);
	if (written == -EPIPE)
		discard_signal(SIGPIPE);
	return written;
}

bool
sys_is_same_file(long fd, const struct stat *file)
{
	struct stat now;

	return SYSCALL(SYS_fstat, fd, &now) == 0 &&
	    now.st_dev == file->st_dev && now.st_ino == file->st_ino;
}

void
sys_lock(sys_mutex *mutex)
{
	for (int i = 0; i < SPINS; i++) {
		if (*mutex == UNLOCKED &&
		    COMPARE_AND_SET(mutex, UNLOCKED, LOCKED))
			return;
		arch_pause();
	}
	while (atomic_exchange(mutex, CONTENDED) != UNLOCKED)
		SYSCALL(SYS_futex, mutex, FUTEX_WAIT_PRIVATE, CONTENDED);
}

void
sys_unlock(sys_mutex *mutex)
{
	if (atomic_exchange(mutex, UNLOCKED) == CONTENDED)
		SYSCALL(SYS_futex, mutex, FUTEX_WAKE_PRIVATE, 1);
}
