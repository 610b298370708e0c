/*
 * A hash table with a cache-hostile entry: a long text keeps `next` away from
 * `key`, so each step along a chain fetches two cache lines instead of one.
 *
 *	mtcc -O2 -g -o hash hash.c
 *	mttrace cache --by=line,field -- ./hash
 *
 * Building with -DFIXED moves the field, and the misses on entry.next go.
 */
#include <stdio.h>
#include <stdlib.h>

enum { BUCKETS = 512, ENTRIES = 4096, LOOKUPS = 50000 };

struct entry {
	unsigned key;
#ifdef FIXED
	struct entry *next;
#endif
	char text[120];
#ifndef FIXED
	struct entry *next;
#endif
};

static struct entry *buckets[BUCKETS];

static void
insert(unsigned key)
{
	struct entry *entry = malloc(sizeof *entry);

	if (entry == NULL)
		exit(EXIT_FAILURE);
	entry->key = key;
	entry->text[0] = '\0';
	entry->next = buckets[key % BUCKETS];
	buckets[key % BUCKETS] = entry;
}

static struct entry *
find(unsigned key)
{
	struct entry *entry = buckets[key % BUCKETS];

	while (entry != NULL && entry->key != key)
		entry = entry->next;
	return entry;
}

int
main(void)
{
	unsigned noise = 1, found = 0;

	for (unsigned key = 0; key < ENTRIES; key++)
		insert(key);
	for (int i = 0; i < LOOKUPS; i++) {
		noise = noise * 1664525 + 1013904223;
		found += find((noise >> 16) % (2 * ENTRIES)) != NULL;
	}
	printf("found %u of %d keys\n", found, LOOKUPS);
	return 0;
}
