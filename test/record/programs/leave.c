/* Ends the process from code that is not traced. */
#include <sys/syscall.h>
#include <unistd.h>

void
leave(int by_raw_call)
{
	if (by_raw_call)
		syscall(SYS_exit_group, 0);
	_exit(0);
}
