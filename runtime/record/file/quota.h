/* How much may still be written, by the limit and by the disk. */
#ifndef RECORD_QUOTA_H
#define RECORD_QUOTA_H

#include <stdbool.h>
#include <stdint.h>

/* Of the processes that share a limit, only one gets QUOTA_JUST_SPENT. */
enum quota_answer {
	QUOTA_GRANTED,
	QUOTA_JUST_SPENT,
	QUOTA_SPENT,
	QUOTA_DISK_FULL
};

/*
 * Begins the present output's file, with `size` bytes. `spent` may be NULL, or
 * count the bytes of all that share the limit. Fails if they have spent it.
 */
bool quota_start(uint64_t limit, _Atomic uint64_t *spent, uint64_t size);

enum quota_answer quota_take(long fd, uint64_t size);

#endif
