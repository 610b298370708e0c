#include "file/quota.h"

#include <sys/param.h>
#include <sys/statfs.h>

#include "state/recording.h"

/* Marks a count of bytes once a request has been refused. */
#define REFUSED ((uint64_t)1 << 63)

/* A twentieth of the disk is left to others, or this much of a large one. */
#define DISK_RESERVE (128 * MIB)
#define DISK_CHECK_INTERVAL (8 * MIB)

enum { DISK_RESERVE_SHARE = 20 };

static struct quota {
	uint64_t limit; /* 0 for none. */
	_Atomic uint64_t *spent, spent_alone;
} quotas[OUTPUT_COUNT];

static uint64_t disk_allowance;

bool
quota_start(uint64_t limit, _Atomic uint64_t *spent, uint64_t size)
{
	struct quota *quota = &quotas[recording.output];

	quota->limit = limit;
	quota->spent = spent != NULL ? spent : &quota->spent_alone;
	quota->spent_alone = 0;
	disk_allowance = 0;
	return (atomic_fetch_add(quota->spent, size) & REFUSED) == 0;
}

static uint64_t
disk_room(long fd)
{
	struct statfs disk = {0};
	uint64_t available, reserve;

	if (SYSCALL(SYS_fstatfs, fd, &disk) < 0 || disk.f_blocks == 0)
		return UINT64_MAX;
	available = disk.f_bavail * disk.f_frsize;
	reserve = MIN(
	    DISK_RESERVE, disk.f_blocks * disk.f_frsize / DISK_RESERVE_SHARE);
	return available - MIN(available, reserve);
}

/* Other processes may be writing too, so it counts on only part of the room. */
static bool
disk_take(long fd, uint64_t size)
{
	if (size > disk_allowance) {
		uint64_t room = disk_room(fd);

		if (size > room)
			return false;
		disk_allowance =
		    size + MIN((room - size) / 4, DISK_CHECK_INTERVAL);
	}
	disk_allowance -= size;
	return true;
}

enum quota_answer
quota_take(long fd, uint64_t size)
{
	struct quota *quota = &quotas[recording.output];

	if (!disk_take(fd, size))
		return QUOTA_DISK_FULL;
	if (quota->limit == 0 ||
	    atomic_fetch_add(quota->spent, size) + size <= quota->limit)
		return QUOTA_GRANTED;
	return atomic_fetch_or(quota->spent, REFUSED) & REFUSED ?
	    QUOTA_SPENT :
	    QUOTA_JUST_SPENT;
}
