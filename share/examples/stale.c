/*
 * A use after free that does not crash. The loop reads each node's link after
 * it has freed the node.
 *
 *	mtcc -O1 -g -o stale stale.c
 *	mttrace check -- ./stale
 *
 * Building with -DFIXED reads the link first.
 */
#include <stdlib.h>

struct node {
	char name[24];
	struct node *next;
};

static __attribute__((noinline)) struct node *
push(struct node *list)
{
	struct node *node = calloc(1, sizeof(*node));

	if (node == NULL)
		exit(EXIT_FAILURE);
	node->next = list;
	return node;
}

int
main(void)
{
	struct node *list = push(push(push(NULL)));

	while (list != NULL) {
		struct node *done = list;

#ifdef FIXED
		list = done->next;
		free(done);
#else
		free(done);
		list = done->next; /* The fault. */
#endif
	}
	return 0;
}
