/*
 * Calls the worked example's function on two nodes at fixed addresses, and
 * prints the bytes that it logs. This file is not traced.
 */
#include <stdio.h>
#include <sys/mman.h>

#include "abi.h"

struct node {
	long value;
	struct node *next;
};

extern _Thread_local volatile struct abi_thread __mtcc_thread;

long sum(const struct node *);

int
main(void)
{
	struct node *nodes =
	    mmap((void *)0x7650000, 4096, PROT_READ | PROT_WRITE,
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (nodes == MAP_FAILED)
		return 1;
	nodes[0] = (struct node){3, &nodes[4]};
	nodes[4] = (struct node){4, NULL};
	/* The first call of a thread also logs a restart. */
	sum(NULL);
	const uint8_t *start = __mtcc_thread.cursor;
	long total = sum(nodes);
	const uint8_t *end = __mtcc_thread.cursor;

	for (const uint8_t *at = start; at < end; at++)
		printf("%02x", *at);
	return total != 7;
}
