#include "state/ordering.h"

/*
 * A stream declares itself alone after logging this many times. It then logs a
 * few more, which come after any reading of the clock by a thread that just
 * missed the declaration.
 */
enum { TIMES_BEFORE_ALONE = 2048, TIMES_OF_GRACE = 8 };

struct ordering ordering;

static THREAD_LOCAL uint32_t times_logged, grace_left;

bool
ordering_is_alone(unsigned stamps)
{
	if (ordering.alone == self.stream) {
		if (grace_left == 0)
			return true;
		grace_left--;
	} else if ((times_logged += stamps) >= TIMES_BEFORE_ALONE) {
		times_logged = 0;
		grace_left = TIMES_OF_GRACE;
		ordering.alone = self.stream;
	}
	return false;
}
