/* Memory whose type cannot be told from its block. */
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

struct node {
	const char *text;
	struct node *next;
};

struct head {
	int kind;
};

struct blob {
	int kind;
	long pad, length;
	short count;
};

struct cell {
	int kind;
	long pad;
	int *pointer;
};

struct word {
	long length;
	char letters[1];
};

struct row {
	long count;
	struct node nodes[];
};

struct shelf {
	struct blob blobs[4];
};

static char *arena;
static void *volatile kept;
static volatile long sink;
static volatile int many = 1000;

static APART void *
take(size_t size)
{
	return (arena += size) - size;
}

APART void
arena_node(struct node *node)
{
	sink = (long)node->text;
}

APART void
arena_text(const volatile char *text)
{
	for (int i = 0; i < 88; i++)
		sink = (unsigned char)text[i];
}

APART void
cast(struct head *head)
{
	if (head->kind == 1) {
		struct blob *blob = (struct blob *)head;

		sink = blob->count;
	} else if (head->kind == 2) {
		struct cell *cell = (struct cell *)head;

		sink = *cell->pointer;
	} else {
		struct blob *blob = (struct blob *)head;

		sink = blob->pad + 1;
	}
}

APART void
trailing(struct word *word, struct row *row)
{
	for (int i = 0; i < many; i++) {
		word->letters[i] = 'a';
		row->nodes[i].next = NULL;
	}
}

/* The optimiser makes such code when it merges two stores. */
APART void
by_offset(struct shelf *shelf, size_t index, size_t offset)
{
	*(long *)((char *)&shelf->blobs[index] + offset) = 1;
}

APART void
in_slot(struct node *node)
{
	node->next = kept;
}

/* The optimiser gives these one slot, in which their nodes differ in place. */
APART void
share_slot(void)
{
	{
		struct node alone;

		in_slot(kept = &alone);
	}
	{
		struct {
			long number;
			struct node node;
		} outer;

		kept = &outer;
	}
}

int
main(void)
{
	static int number;
	struct cell *cell = malloc(sizeof(*cell));

	arena = malloc(1 << 20);
	for (int i = 0; i < many; i++) {
		struct node *node = take(sizeof(*node));

		node->text = memset(take(88), i, 88);
		arena_node(node);
		arena_text(node->text);
	}
	*cell = (struct cell){2, 0, &number};
	cast((struct head *)cell);
	trailing(malloc(sizeof(struct word) + many),
	    malloc(sizeof(struct row) + many * sizeof(struct node)));
	by_offset(kept = malloc(sizeof(struct shelf)), many % 3, many / 125);
	share_slot();
	return 0;
}
