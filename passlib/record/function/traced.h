/*
 * The translation unit and the function being instrumented, which every stage
 * shares.
 */
#ifndef PASSLIB_TRACED_H
#define PASSLIB_TRACED_H

#include "debuginfo/types.h"
#include "mtpass.h"
#include "mttrace.h"
#include "record/function/cfg.h"
#include "record/plan/plan_writer.h"
#include "rules/rules.h"

struct record_options {
	unsigned kinds; /* enum mt_trace_kind, where no rule says otherwise. */
	enum mtpass_logging logging;
	struct rules *rules;
	bool stands_by;
};

struct unit {
	struct ir *ir;
	struct positions *positions;
	struct types *types;
	const struct record_options *options;
	struct plan_writer *plan;
	GHashTable *globals; /* Maps each to its PLAN_GLOBALS row, plus one. */
	GHashTable *helpers; /* The cursor checks built so far, by signature. */
	bool records_blocks; /* Whether any function has the kind `alloc`. */
	LLVMValueRef descriptor, counter_finder;
	struct unit_state *state; /* NULL without the kind `state`. */
	bool has_demoted;	  /* Some values are in stack slots for now. */
};

struct traced_function {
	struct unit *unit;
	struct ir *ir;
	struct plan_writer *plan;
	LLVMValueRef function;
	unsigned kinds; /* What is recorded of its entry and exits. */
	struct cfg cfg;
	GPtrArray *locals, *globals;
	GHashTable *symbols;	  /* Maps those to their numbers, plus one. */
	GHashTable *access_types; /* Maps instructions to struct access_type. */
	GHashTable *notes;	  /* Maps instructions to struct note. */
	GHashTable *value_numbers; /* From printer_number_values(), or NULL. */
	struct function_state *state; /* While it is probed for `state`. */
	GHashTable *uses; /* Of instructions; NULL unless it has two bodies. */
	GHashTable *known_loads; /* See variables.h. NULL if it has none. */
	bool has_token, has_peeks, has_assembly;
};

/* Which of a standby function's bodies an instruction belongs to. */
enum instruction_use {
	USED_FOR_LOG,	 /* The traced one: it writes the log. */
	USED_FOR_EVENTS, /* The traced one: it finds a value for an event. */
	USED_BY_BOTH
};

struct access_type {
	uint32_t type, offset;
};

/* Returns what is to be recorded of an instruction, as enum mt_trace_kind. */
unsigned unit_kinds_of(const struct unit *, LLVMValueRef instruction);
unsigned unit_kinds_of_entry(const struct unit *, LLVMValueRef function);

/*
 * Whether a call of the function may run code that records none of these kinds.
 * Only the link decides whether a function of another unit is traced.
 */
bool unit_may_not_record(
    const struct unit *, LLVMValueRef function, unsigned kinds);

/*
 * Returns a row for a site at an instruction, or at the function's entry if
 * that is NULL. The optional columns are left empty.
 */
struct plan_site traced_site(
    struct traced_function *, enum mt_kind, LLVMValueRef instruction);

enum instruction_use traced_use_of(
    const struct traced_function *, LLVMValueRef);
void traced_set_use(
    struct traced_function *, LLVMValueRef, enum instruction_use);

#endif
