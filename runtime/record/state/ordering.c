#include "state/ordering.h"

/*
 * A stream declares itself alone after logging this many times for order. It
 * then logs a few more, which come after any reading of the clock by a thread
 * that just missed the declaration.
 */
enum { TIMES_BEFORE_ALONE = 2048, TIMES_OF_GRACE = 8 };

struct ordering ordering;

static THREAD_LOCAL uint32_t times_logged, grace_left;

bool
ordering_needs_time(void)
{
	if (ordering.alone == self.stream) {
		if (grace_left == 0)
			return false;
		grace_left--;
	} else if (++times_logged % TIMES_BEFORE_ALONE == 0) {
		grace_left = TIMES_OF_GRACE;
		ordering.alone = self.stream;
	}
	return true;
}
