/*
 * What is to be recorded, noted beside the instructions. Finding that out
 * (probe*.c) is kept apart from deciding what to log for it (slice.c), and
 * where (layout.c).
 */
#ifndef PASSLIB_NOTES_H
#define PASSLIB_NOTES_H

#include "record/function/traced.h"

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
	ACTION_STAMP  /* Logs the time, as `stamp` says. */
};

/* Why the time is logged, if there are other threads. Each implies the last. */
enum stamp {
	STAMP_NONE,
	STAMP_ORDER, /* To place what comes next among other threads' events. */
	STAMP_TIME   /* To measure a wait, or how long a lock is held. */
};

struct action {
	enum action_kind kind;
	enum plan_op op;
	enum stamp stamp;
	uint32_t site, field, lanes;
	struct use uses[3];
	LLVMValueRef value;
	LLVMValueRef access;   /* The load or store whose value this logs. */
	LLVMValueRef variable; /* Its slot is then set to uses[2]. */
};

struct note {
	GArray *actions; /* Taken just before the instruction. */
	uint32_t call_site, exit_site;
	uint32_t tail_jump; /* The site of a jump that a tail call replaced. */
	/* A call of the runtime logs events of this kind, for this call. */
	LLVMValueRef logs_for;
	enum mt_kind logged_kind;
	bool is_tail_call;
	enum stamp stamp; /* Of a call, on its return. */
};

/* One instruction being looked at. */
struct probe {
	struct traced_function *traced;
	struct ir *ir;
	LLVMValueRef instruction;
	LLVMValueRef next; /* Where its results are known; NULL if nowhere. */
	unsigned kinds;
};

void note_free(void *);

/* NULL if there is none. */
struct note *note_find(
    const struct traced_function *, LLVMValueRef instruction);
struct note *note_at(struct traced_function *, LLVMValueRef instruction);
void note_action(struct traced_function *, LLVMValueRef before, struct action);
void note_stamp(struct traced_function *, LLVMValueRef before, enum stamp);

/* Adds a site with its event. `a` and `b` are an address and a size. */
uint32_t note_event(struct traced_function *, LLVMValueRef before,
    const struct plan_site *, LLVMValueRef a, LLVMValueRef b);

/*
 * Adds a field to `site`, whose fields must be the newest. Values that are too
 * large, or are not data, get a field of no bytes.
 */
void note_field(struct traced_function *, LLVMValueRef before, uint32_t site,
    enum plan_role, LLVMValueRef value);
void note_access_value(struct traced_function *, LLVMValueRef before,
    uint32_t site, LLVMValueRef access, LLVMValueRef value);
void note_pointee(struct traced_function *, LLVMValueRef before, uint32_t site,
    LLVMValueRef pointer, LLVMTypeRef type);
void note_ticks(struct traced_function *, LLVMValueRef before, uint32_t site);

#endif
