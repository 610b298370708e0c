/*
 * Models that are too simple to be wrong. They read lines of THREAD KIND
 * ADDRESS SIZE, and print JSON.
 *
 *	naive cache SIZE,WAYS,LINE SIZE,WAYS,LINE SIZE,WAYS,LINE
 *	naive distances LINE
 *	naive windows LINE LENGTH
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEVELS = 3, THREADS = 10, MOST_LINES = 1 << 16 };

struct access {
	unsigned long thread, address, size;
	bool is_write;
};

struct level {
	unsigned long size, ways, line;
	unsigned long seen[2], missed[2];
	struct slot {
		unsigned long line, used;
	} slots[THREADS][MOST_LINES / 16];
};

static struct level levels[LEVELS];
static unsigned long order[MOST_LINES], known; /* Most recent first. */

/* Reads a number and the character after it. */
static unsigned long
number(char **text)
{
	unsigned long value = strtoul(*text, text, 0);

	*text += **text != '\0';
	return value;
}

static bool
read_access(struct access *access)
{
	char line[100], *at = line;

	if (fgets(line, sizeof line, stdin) == NULL)
		return false;
	access->thread = number(&at);
	access->is_write = *at == 's';
	at += strcspn(at, " ");
	access->address = number(&at);
	access->size = number(&at);
	return true;
}

/* Cuts the input into lines, and gives the first byte touched in each. */
static bool
read_touch(unsigned long line, struct access *touch)
{
	static struct access rest;

	if (rest.size == 0 && !read_access(&rest))
		return false;
	*touch = rest;
	do {
		rest.address++;
		rest.size--;
	} while (rest.size > 0 && rest.address % line != 0);
	return true;
}

static bool
hits(struct level *level, unsigned long owner, const struct access *touch)
{
	static unsigned long now;
	unsigned long line = touch->address / level->line;
	unsigned long sets = level->size / level->line / level->ways;
	struct slot *set = &level->slots[owner][line % sets * level->ways];
	struct slot *oldest = set;

	level->seen[touch->is_write]++;
	for (struct slot *slot = set; slot < set + level->ways; slot++) {
		if (slot->used != 0 && slot->line == line) {
			slot->used = ++now;
			return true;
		}
		if (slot->used < oldest->used)
			oldest = slot;
	}
	*oldest = (struct slot){line, ++now};
	level->missed[touch->is_write]++;
	return false;
}

static void
model_cache(char **geometries)
{
	struct access touch;

	for (int n = 0; n < LEVELS; n++) {
		levels[n].size = number(&geometries[n]);
		levels[n].ways = number(&geometries[n]);
		levels[n].line = number(&geometries[n]);
	}
	while (read_touch(levels[0].line, &touch))
		if (!hits(&levels[0], touch.thread, &touch) &&
		    !hits(&levels[1], touch.thread, &touch))
			hits(&levels[2], 0, &touch);
	for (int n = 0; n < LEVELS; n++)
		printf("[%lu,%lu,%lu,%lu]\n", levels[n].seen[0],
		    levels[n].seen[1], levels[n].missed[0],
		    levels[n].missed[1]);
}

/* Returns the line's place in the order, or -1 if it is new. */
static long
move_to_front(unsigned long line)
{
	unsigned long place = 0;

	while (place < known && order[place] != line)
		place++;
	memmove(&order[1], &order[0], place * sizeof *order);
	order[0] = line;
	if (place < known)
		return (long)place;
	known++;
	return -1;
}

static void
model_distances(unsigned long line)
{
	static unsigned long counts[MOST_LINES];
	struct access touch;

	while (read_touch(line, &touch)) {
		long distance = move_to_front(touch.address / line);

		if (distance >= 0)
			counts[distance]++;
	}
	printf("%lu\n", known);
	for (unsigned long n = 0; n < known; n++)
		if (counts[n] != 0)
			printf("[%lu,%lu]\n", n, counts[n]);
}

static void
model_windows(unsigned long line, unsigned long length)
{
	struct access touch;

	for (unsigned long n = 1; read_touch(line, &touch); n++) {
		move_to_front(touch.address / line);
		if (n % length == 0) {
			printf("%lu\n", known);
			known = 0;
		}
	}
	if (known > 0)
		printf("%lu\n", known);
}

int
main(int argc, char **argv)
{
	if (argc == 2 + LEVELS && strcmp(argv[1], "cache") == 0)
		model_cache(&argv[2]);
	else if (argc == 3 && strcmp(argv[1], "distances") == 0)
		model_distances(number(&argv[2]));
	else if (argc == 4 && strcmp(argv[1], "windows") == 0)
		model_windows(number(&argv[2]), number(&argv[3]));
	else
		return 2;
	return 0;
}
