/*
 * Finds the contents of the strings, vectors and smart pointers of libstdc++.
 */
#ifndef DEBUG_CONTAINERS_H
#define DEBUG_CONTAINERS_H

#include "debug/expression/value.h"

enum container_kind { CONTAINER_STRING, CONTAINER_VECTOR, CONTAINER_BITS };

struct container {
	enum container_kind kind;
	struct value first; /* An element, or for bits the word that has it. */
	uint64_t length, capacity;
	enum certainty certainty; /* Of the length, and of where the rest is. */
};

/* Returns false for a value of any other type. */
bool container_of(struct target *, const struct value *, struct container *);

struct value container_element(const struct container *, uint64_t index);

/* Replaces a std::unique_ptr or a std::shared_ptr by its pointer. */
bool smart_pointer_unwrap(struct target *, struct value *);

#endif
