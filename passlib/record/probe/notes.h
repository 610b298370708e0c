/*
 * What is to be recorded, noted beside the instructions. Finding that out
 * (probe*.c) is kept apart from deciding what to log for it (slice.c), and
 * where (layout.c).
 */
#ifndef RECORD_NOTES_H
#define RECORD_NOTES_H

#include "subject.h"

/* A value that the reader needs. */
struct use {
	LLVMValueRef value; /* NULL stands for zero. */
	bool is_logged;	    /* Here, since the reader cannot compute it. */
};

enum action_kind {
	ACTION_EVENT, /* Step `op` at `site`. The site's fields follow it. */
	ACTION_VALUE, /* Logs `value` as `field`. */
	ACTION_PEEK,  /* Logs what `value` points to as `field`. */
	ACTION_TICKS, /* Logs the time as `field`. */
	ACTION_EXIT,  /* No step, but the fields of `site` follow. */
	ACTION_STAMP  /* Places what comes next among other threads' events. */
};

struct action {
	enum action_kind kind;
	enum plan_op op;
	uint32_t site, field, lanes;
	struct use uses[3];
	LLVMValueRef value;
};

struct note {
	GArray *actions; /* Taken just before the instruction. */
	uint32_t call_site, exit_site;
	uint32_t tail_jump; /* The site of a jump that a tail call replaced. */
	bool is_tail_call;
	bool stamps; /* A call: ACTION_STAMP on its return. */
};

/* One instruction being looked at. */
struct probe {
	struct subject *subject;
	struct ir *ir;
	LLVMValueRef instruction;
	LLVMValueRef next; /* Where its results are known; NULL if nowhere. */
	unsigned kinds;
};

void note_free(void *);

/* NULL if there is none. */
struct note *note_find(const struct subject *, LLVMValueRef instruction);
struct note *note_at(struct subject *, LLVMValueRef instruction);
void note_action(struct subject *, LLVMValueRef before, struct action);

/* Adds a site with its event. `a` and `b` are an address and a size. */
uint32_t note_event(struct subject *, LLVMValueRef before,
    const struct plan_site *, LLVMValueRef a, LLVMValueRef b);

/*
 * Adds a field to `site`, whose fields must be the newest. Values that are too
 * large, or are not data, get a field of no bytes.
 */
void note_field(struct subject *, LLVMValueRef before, uint32_t site,
    enum plan_role, LLVMValueRef value);
void note_pointee(struct subject *, LLVMValueRef before, uint32_t site,
    LLVMValueRef pointer, LLVMTypeRef type);
void note_ticks(struct subject *, LLVMValueRef before, uint32_t site);

/* probe.c: notes all that the function is to record. */
void probe_function(struct subject *);

/* tails.c: finds the calls that must stay jumps, and gives each a return. */
void tails_prepare(struct subject *);

/* The parts of probe_function(). Each ignores what is not its business. */
void probe_accesses(const struct probe *);
void probe_libc(const struct probe *);
void probe_allocation(const struct probe *);
void probe_operands(const struct probe *);
void probe_select(const struct probe *);

/* Builds a call of __mtcc_string_size(). `limit` may be NULL. */
LLVMValueRef build_string_size(
    struct ir *, LLVMValueRef string, LLVMValueRef limit);

/* Whether those have something to note after a call. */
bool libc_is_probed(LLVMValueRef call);
bool allocation_is_probed(LLVMValueRef call);

/*
 * Whether a call's result and leading arguments have the types of a signature
 * such as "p:pi": p for a pointer, i for an integer, and ? for anything.
 */
bool call_fits(LLVMValueRef call, const char *signature);

#endif
