/* A program and its next version, whose lines are in comments. */
#include <stdlib.h>

enum { NODES = 1000 };

struct node {
	long key, weight;
};

static long total;

static void
look_up(const struct node *nodes)
{
	for (int i = 0; i < NODES; i++)
		total += nodes[i].key;
}

/* clang-format off */
static void
weigh(struct node *nodes)
{
// new:	// A remark,
// new:	// and another.
	for (int i = 0; i < NODES; i++) {
// new:		nodes[i].weight = i; // changed
		total += nodes[i].weight; // old
// new:		total += nodes[i].weight * nodes[i].weight; // changed
	}
}

int
main(void)
{
// new:	void *spare = malloc(1);
	struct node *nodes = calloc(NODES, sizeof(*nodes));

	look_up(nodes);
	weigh(nodes);
	free(nodes);
// new:	free(spare);
	return 0;
}
