/*
 * The page through which mttrace asks a running process for a window: a trace
 * of the next so many seconds, in a file of mttrace's choosing.
 *
 * A process makes its page when it is first paused. The page is a System V
 * shared memory segment that only its owner may attach. It is marked for
 * removal at once, so it needs no descriptor and leaves nothing behind, and its
 * id is found in /proc/PID/maps. The process reads the page when its traced
 * code next calls the recorder, so an idle process answers late or never.
 */
#ifndef FORMAT_CONTROL_H
#define FORMAT_CONTROL_H

#include <stdatomic.h>

#include "abi.h"

#define CONTROL_MAGIC UINT64_C(0x316c72746363746d)

enum control_refusal {
	CONTROL_ACCEPTED,
	CONTROL_IS_RECORDING, /* It is not paused. */
	CONTROL_CANNOT_WRITE  /* See `error`. */
};

struct control {
	struct abi_switches switches;
	uint64_t magic;
	int32_t pid;

	/*
	 * mttrace puts its ID in `asker`, fills in the request, raises `asked`
	 * and sets `runs_traced`. Times are of the monotonic clock.
	 */
	_Atomic int32_t asker;
	_Atomic uint32_t asked;
	uint64_t limit; /* In bytes; 0 for none. */
	/*
	 * The process postpones this by the time that opening the window takes.
	 * mttrace clears it to end the window early.
	 */
	_Atomic uint64_t deadline;
	char path[3072]; /* Of an empty file. */

	/* The process copies `asked` to each of these futexes in its turn. */
	_Atomic uint32_t answered, closed;
	uint32_t refusal; /* enum control_refusal. */
	int32_t error;	  /* An errno. */
};

#endif
