/* The part of the ABI that only code built with `state` uses. See abi.h. */
#ifndef FORMAT_ABI_STATE_H
#define FORMAT_ABI_STATE_H

#include "abi.h"

struct abi_state_unit {
	struct abi_unit *unit;
	const void
	    *elf_header; /* Of the file that it was loaded from, or NULL. */
	uint64_t count;
	const void *addresses[]; /* Of its globals, and of some functions. */
};

/*
 * This initial-exec thread-local variable identifies the function that last
 * returned, by its address and by a hash of its name. A caller learns from it
 * whether its callee was built with `state`.
 */
#define ABI_RETURNED_NAME "__mtcc_state_returned"

struct abi_returned {
	uint64_t address, name;
};

/* What is known of the memory that a callee was given a pointer to. */
enum abi_extent {
	EXTENT_VARIABLE, /* It is a local or a global of a known size. */
	EXTENT_OBJECT,	 /* It has a known size, but may have been freed. */
	EXTENT_STRING_OBJECT, /* It is a std::string of libstdc++. */
	EXTENT_UNKNOWN,
	EXTENT_REACHABLE, /* The pointer was inside another argument. */
	EXTENT_RESULT,	  /* The callee returned the pointer. */
	/* The rest are nodes of libstdc++'s containers, which it has relinked.
	 */
	EXTENT_ADDED_TO_TREE,
	EXTENT_TAKEN_FROM_TREE,
	EXTENT_LIST_NODE,
	EXTENT_WHOLE_LIST,
	EXTENT_BITS = 8
};

/* A constructor calls this for each unit. */
void __mtcc_state_register(const struct abi_state_unit *);

/* These log bytes: those that a store has just written, and any others. */
void __mtcc_state_written(const void *, size_t size);
void __mtcc_state_seen(const void *, size_t size);

void __mtcc_state_arguments(const char *const *argv, size_t argc);
void __mtcc_state_resized(const void *old, const void *block, size_t size);

/*
 * Logs what a callee may have changed, unless it was built with `state`.
 * `callee` is as either member of struct abi_returned. `count` pairs follow: a
 * pointer, and a uint64_t with a size above an enum abi_extent.
 */
void __mtcc_state_called(uint64_t callee, size_t count, ...);

#endif
