/* What the files that add the kind `state` share. */
#ifndef PASSLIB_STATE_CONTEXT_H
#define PASSLIB_STATE_CONTEXT_H

#include "debuginfo/metadata.h"
#include "record/probe/notes.h"
#include "record/state/declarations.h"

struct unit_state {
	struct declarations *declarations;
	GArray *bindings;	    /* All of the module's. */
	GHashTable *first_bindings; /* By function, an index plus one. */
	GHashTable *scopes;	    /* By node, its first row. */
	GPtrArray *symbols;	    /* Whose addresses the trace is to state. */
};

struct function_state {
	struct traced_function *traced;
	struct unit_state *unit;
	uint32_t scope;	    /* The function's own row. */
	GHashTable *rows;   /* Of scopes and variables, in each inlined call. */
	GHashTable *filled; /* The rows of the scopes that have variables. */
	uint32_t bound_count;
	GHashTable *bindings;	/* By instruction, the first one before it. */
	GHashTable *probed;	/* The instructions that have been passed. */
	uint32_t *dominators;	/* By rank. NULL until they are needed. */
	GHashTable *statements; /* By instruction, enum site_state plus one. */
};

#endif
