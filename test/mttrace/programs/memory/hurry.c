/* Preloaded, makes all work seem long: a second passes at each look. */
#include <time.h>

int
clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	static _Atomic time_t seconds;

	(void)clock_id;
	*tp = (struct timespec){.tv_sec = ++seconds};
	return 0;
}
