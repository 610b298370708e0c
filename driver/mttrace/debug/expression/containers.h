/* Finds the elements of arrays, and of the strings and vectors of libstdc++. */
#ifndef DEBUG_CONTAINERS_H
#define DEBUG_CONTAINERS_H

#include "debug/expression/value.h"

enum container_kind { CONTAINER_STRING, CONTAINER_VECTOR, CONTAINER_BITS };

/* Its elements are adjacent. For other containers, see collections.h. */
struct container {
	enum container_kind kind;
	struct value first; /* An element, or for bits the word that has it. */
	uint64_t length, capacity;
	enum certainty certainty; /* Of the length, and of where the rest is. */
};

/* Returns false unless the value is a string or a vector. */
bool container_of(struct target *, const struct value *, struct container *);
struct container container_of_array(const struct value *);

struct value container_element(const struct container *, uint64_t index);

#endif
