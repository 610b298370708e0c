/* The unit and the function being instrumented, as every stage sees them. */
#ifndef RECORD_SUBJECT_H
#define RECORD_SUBJECT_H

#include "flow.h"
#include "mttrace.h"
#include "plan_writer.h"
#include "record.h"

struct unit {
	struct ir *ir;
	struct positions *positions;
	struct types *types;
	const struct record_options *options;
	struct plan_writer *plan;
	GHashTable *globals; /* Rows of PLAN_GLOBALS, plus one. */
	GHashTable *helpers; /* Those made so far, by type. */
	LLVMValueRef descriptor, counter_finder;
};

struct subject {
	struct unit *unit;
	struct ir *ir;
	struct plan_writer *plan;
	LLVMValueRef function;
	unsigned kinds; /* For its entry and exits. */
	struct flow flow;

	GPtrArray *locals, *globals;
	GHashTable *symbols;	   /* Their numbers, plus one. */
	GHashTable *access_types;  /* Instructions, to struct access_type. */
	GHashTable *notes;	   /* Instructions, to struct note. */
	GHashTable *value_numbers; /* Where needed: see ir_text.h. */
	bool has_token;
};

struct access_type {
	uint32_t type, offset;
};

/* What is to be recorded of an instruction: enum mt_trace_kind. */
unsigned unit_kinds_of(const struct unit *, LLVMValueRef instruction);

/* A row for a site at an instruction, with nothing optional in it. */
struct plan_site subject_site(
    struct subject *, enum mt_kind, LLVMValueRef instruction);

/* outline.c: describes the blocks and edges, before any is changed. */
void outline_write(struct subject *);

/* symbols.c: finds the variables that the function has or names. */
void symbols_find(struct subject *);

/* Whether a value is a local, or a global with one address in all threads. */
bool symbol_is_known(const struct subject *, LLVMValueRef);
uint32_t symbol_number(struct subject *, LLVMValueRef);

/* Returns the number of a new symbol, which is a place in the code. */
uint32_t symbol_add_label(struct subject *, LLVMValueRef label);

/* descriptor.c: the structures of abi.h, in the module. */
LLVMValueRef descriptor_add(struct subject *, uint32_t counter_count);
LLVMValueRef descriptor_local_offsets(
    struct subject *, LLVMValueRef descriptor);
void descriptor_finish_unit(struct unit *, GBytes *plan);

/*
 * Builds a pointer to struct abi_thread that is right in any thread, since a
 * coroutine may change threads at a call. One serves a whole function.
 */
LLVMValueRef thread_find(struct ir *);
#define THREAD_FIELD(ir, thread, name) \
	ir_offset(ir, thread, offsetof(struct abi_thread, name))

/* Accesses of mtcc's own, which no later pass may move or merge. */
LLVMValueRef volatile_load(struct ir *, LLVMTypeRef, LLVMValueRef pointer);
void volatile_store(struct ir *, LLVMValueRef value, LLVMValueRef pointer);

/* Declares a function of the runtime that keeps the caller's registers. */
LLVMValueRef declare_preserving(
    struct ir *, const char *name, LLVMTypeRef *parameters, unsigned count);

/* counts.c: instruments for `counts`. */
void counts_instrument(struct subject *);

#endif
