/* Calls functions that have no body here: libc's, and library.c's fill(). */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

void fill(long);

int
main(void)
{
	long sent = send(-1, "", 1, 0);

	printf("%ld/%s\n", sent, errno == EBADF ? "EBADF" : "changed");
	fill(1);
	exit(0);
}
