/* What the parts of the hook pass share: its state, and the static data. */
#ifndef HOOKS_HOOKER_H
#define HOOKS_HOOKER_H

#include "function.h"
#include "rules.h"

struct hooker {
	struct ir *ir;
	struct positions *positions;
	struct rules *rules;
	unsigned kinds;
	GHashTable *strings; /* Their globals, by text. */
	GHashTable *probes;  /* The helpers that call hooks, by hook name. */
	GString *keys;	     /* Assembly for the note of hooked functions. */
	GString *error;
};

struct site {
	const struct position *position;
	const char *block; /* May be NULL, like `pc`. */
	unsigned size;
	bool is_write;
	LLVMValueRef pc;
};

/* A struct abi_site, which is kept or discarded with `owner` if not NULL. */
LLVMValueRef data_site(struct hooker *, struct site, LLVMValueRef owner);

/* A constant struct abi_hook. `name` may be NULL. */
LLVMValueRef data_hook(struct hooker *, const char *name);

/* A private variable that starts as a structure of these fields. */
LLVMValueRef data_variable(
    struct hooker *, LLVMValueRef *fields, unsigned count);

/* A function that the link need not define. */
LLVMValueRef data_weak_function(struct hooker *, const char *name);

/* Lets the linker keep one of the copies that translation units make. */
void data_share(struct hooker *, LLVMValueRef global);

/* Calls the runtime; its parameters' types are those of the arguments. */
LLVMValueRef call_runtime(struct hooker *, const char *name, LLVMTypeRef result,
    LLVMValueRef *arguments, unsigned count);

/* Withdraws any promise that calling a function leaves memory alone. */
void admit_side_effects(LLVMValueRef function);

/* calls.c: enter and leave. */
void calls_hook_body(struct hooker *, LLVMValueRef function);
void calls_wrap(struct hooker *, LLVMValueRef function);
void calls_write_note(struct hooker *);

/* exits.c: the ways out other than a return. */
void exits_watch_pads(struct hooker *, LLVMValueRef function);
void exits_finish(struct hooker *, LLVMValueRef function);

/* probes.c: access and branch. */
void probes_add_accesses(struct hooker *, LLVMValueRef function);
void probes_add_branches(struct hooker *, LLVMValueRef function);

#endif
