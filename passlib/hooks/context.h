/* The state that the parts of the hook pass share. */
#ifndef PASSLIB_CONTEXT_H
#define PASSLIB_CONTEXT_H

#include "ir/ir.h"
#include "rules/rules.h"

struct hook_context {
	struct ir *ir;
	struct positions *positions;
	struct rules *rules;
	unsigned kinds; /* Those of --mt-trace. */
	GString *error;

	/* hooks_add() provides the rest. */
	GHashTable *strings; /* Maps texts to their globals. */
	GHashTable *probes;  /* Maps a hook's name to its helper function. */
	GString *keys;	     /* Assembly for the note of hooked functions. */
};

#endif
