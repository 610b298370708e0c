/* The state that the parts of the hook pass share. */
#ifndef PASSLIB_CONTEXT_H
#define PASSLIB_CONTEXT_H

#include "ir/ir.h"
#include "rules/rules.h"

struct hook_context {
	struct ir *ir;
	struct positions *positions;
	struct rules *rules;
	unsigned kinds;
	GHashTable *strings; /* Their globals, by text. */
	GHashTable *probes;  /* The helpers that call hooks, by hook name. */
	GString *keys;	     /* Assembly for the note of hooked functions. */
	GString *error;
};

#endif
