/* For the reference compiler: a catch that mtcc has never seen. */
#include <cstdio>

void
guard(void (*function)())
{
	try {
		function();
	} catch (...) {
		std::puts("guarded");
	}
}
