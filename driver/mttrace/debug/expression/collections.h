/* Finds the elements of libstdc++'s maps, sets, lists and deques. */
#ifndef DEBUG_COLLECTIONS_H
#define DEBUG_COLLECTIONS_H

#include "debug/expression/value.h"

enum collection_kind {
	COLLECTION_TREE,
	COLLECTION_HASH,
	COLLECTION_LIST,
	COLLECTION_DEQUE
};

struct collection {
	const char *template; /* Such as "std::map". */
	enum collection_kind kind;
	bool is_map; /* Its elements are pairs of a key and a value. */
	uint64_t length;
	enum certainty certainty; /* Of the length, and of `start`. */

	uint64_t time;
	uint64_t start; /* The root, the first node, or a deque's first block's
			   slot. */
	const struct declaration *element;
	uint64_t offset; /* Of the element in a node, or of a deque's first in
			    its block. */
	uint64_t block_size; /* Of a deque. */
};

/* Returns false for a value of any other type. */
bool collection_of(struct target *, const struct value *, struct collection *);

/*
 * Returns its first `count` elements (struct value), or all if it has fewer.
 * The array ends early at a link that is unknown, or that disagrees with the
 * length.
 */
GArray *collection_elements(
    struct target *, const struct collection *, uint64_t count);

/* The element that an iterator of any container is at, as a pointer. */
bool iterator_unwrap(struct target *, struct value *);

#endif
