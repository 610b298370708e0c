/*
 * usage: random SEED
 * Allocates, uses and frees at random, and keeps its own books. They are
 * written as JSON, by write(), so that the C library allocates nothing.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLOTS = 64, SIZE = 700, STEPS = 20000 };

static struct slot {
	volatile char *block;
	size_t size;
	char was_read[SIZE], was_written[SIZE];
} slots[SLOTS];

static size_t allocations, bytes, live, peak, temporary, untouched, unread;
static struct slot *newest;
static volatile char sink;

static void
allocate(struct slot *slot)
{
	*slot = (struct slot){.size = 1 + rand() % SIZE};
	slot->block = rand() % 2 ? malloc(slot->size) : calloc(1, slot->size);
	newest = slot;
	allocations++;
	bytes += slot->size;
	live += slot->size;
	peak = live > peak ? live : peak;
}

static void
count_waste(const struct slot *slot)
{
	for (size_t i = 0; slot->block != NULL && i < slot->size; i++) {
		untouched += !slot->was_read[i] && !slot->was_written[i];
		unread += !slot->was_read[i] && slot->was_written[i];
	}
}

static void
release(struct slot *slot)
{
	count_waste(slot);
	temporary += slot == newest;
	live -= slot->size;
	free((void *)slot->block);
	slot->block = NULL;
}

static void
use(struct slot *slot)
{
	size_t at = rand() % slot->size, count = rand() % (slot->size - at);

	if (rand() % 4 == 0) {
		memset((char *)slot->block + at, 0, count);
		memset(slot->was_written + at, 1, count);
	} else if (rand() % 2) {
		slot->block[at] = slot->was_written[at] = 1;
	} else {
		sink = slot->block[at];
		slot->was_read[at] = 1;
	}
}

int
main(int argc, char **argv)
{
	char text[200];

	srand(atoi(argv[argc - 1]));
	for (int step = 0; step < STEPS; step++) {
		struct slot *slot = &slots[rand() % SLOTS];

		if (slot->block == NULL)
			allocate(slot);
		else if (rand() % 8 == 0)
			release(slot);
		else
			use(slot);
	}
	for (int i = 0; i < SLOTS; i++)
		count_waste(&slots[i]);
	return write(STDOUT_FILENO, text,
		   snprintf(text, sizeof(text), "[%zu,%zu,%zu,%zu,%zu,%zu,%zu]",
		       allocations, bytes, peak, live, temporary, untouched,
		       unread)) < 0;
}
