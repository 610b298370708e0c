/* A module with its builder and common types, and small helpers for LLVM-C. */
#ifndef PASSLIB_IR_H
#define PASSLIB_IR_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

struct ir {
	LLVMContextRef context;
	LLVMModuleRef module;
	LLVMBuilderRef builder;
	LLVMTargetDataRef layout;
	LLVMTypeRef void_type, i1, i8, i16, i32, i64, ptr;
	unsigned own_kind; /* The metadata that marks mtcc's instructions. */
	/* No later stage looks for the marks, so ir_own() need not set them. */
	bool is_last_stage;
	GString *warnings; /* Lines for the user. */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): declarations take none. */
#define FOR_FUNCTIONS(f, module)                                       \
	for (LLVMValueRef f = LLVMGetFirstFunction(module); f != NULL; \
	    f = LLVMGetNextFunction(f))
#define FOR_GLOBALS(g, module)                                       \
	for (LLVMValueRef g = LLVMGetFirstGlobal(module); g != NULL; \
	    g = LLVMGetNextGlobal(g))
#define FOR_BLOCKS(b, function)                                      \
	for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); \
	    b != NULL; b = LLVMGetNextBasicBlock(b))
#define FOR_INSTRUCTIONS(i, block)                                       \
	for (LLVMValueRef i = LLVMGetFirstInstruction(block); i != NULL; \
	    i = LLVMGetNextInstruction(i))

#define FOR_USES(u, value)                                     \
	for (LLVMUseRef u = LLVMGetFirstUse(value); u != NULL; \
	    u = LLVMGetNextUse(u))

/* Iterates over a GPtrArray of pointers to `type`. */
#define FOR_EACH(type, item, array)                                        \
	for (type *item = NULL, **item##_at = (type **)(array)->pdata,     \
		  **item##_end = (array)->len ? item##_at + (array)->len : \
						item##_at;                 \
	    item##_at != item##_end && (item = *item##_at, true); item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define IR_FUNCTION_OF(instruction) \
	LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction))

void ir_init(struct ir *, LLVMModuleRef);
void ir_dispose(struct ir *);

/* Adds a line to the warnings, unless they have it. */
void ir_warn(struct ir *, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The instruction keeps its name and its source location. */
void ir_move_before(struct ir *, LLVMValueRef instruction, LLVMValueRef place);

/* These place the builder, and give it the instruction's source location. */
void ir_before(struct ir *, LLVMValueRef instruction);
void ir_after(struct ir *, LLVMValueRef instruction);

/* The first instruction that is neither a phi nor a landing pad. */
LLVMValueRef ir_block_start(LLVMBasicBlockRef);

unsigned ir_metadata_kind(const struct ir *, const char *name);
unsigned ir_attribute_kind(const char *name);
void ir_set_metadata(struct ir *, LLVMValueRef instruction, unsigned kind,
    LLVMMetadataRef *operands, size_t count);

/* Marks an instruction as mtcc's own, so that it is not traced. */
LLVMValueRef ir_own(struct ir *, LLVMValueRef);
bool ir_is_own(const struct ir *, LLVMValueRef instruction);

/* Declares an intrinsic. `type` is used only if this LLVM overloads it. */
LLVMValueRef ir_intrinsic(struct ir *, const char *name, LLVMTypeRef type);

LLVMValueRef ir_i32(const struct ir *, uint32_t);
LLVMValueRef ir_i64(const struct ir *, uint64_t);

/* Converts an integer or a pointer to an i64, extending with zeros. */
LLVMValueRef ir_to_i64(struct ir *, LLVMValueRef);

/* Builds a select, and marks both it and its condition as mtcc's own. */
LLVMValueRef ir_select(
    struct ir *, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no);

/* These build instructions of mtcc's own, on integers or pointers as i64. */
LLVMValueRef ir_arithmetic(struct ir *, LLVMOpcode, LLVMValueRef, LLVMValueRef);
LLVMValueRef ir_equals(struct ir *, LLVMValueRef, uint64_t number);

/* Builds a select between zero, or NULL, and `value`. */
LLVMValueRef ir_zero_if(
    struct ir *, LLVMValueRef condition, LLVMValueRef value);

/* Takes `count` lanes, from `first` on, of two vectors put end to end. */
LLVMValueRef ir_shuffle(struct ir *, LLVMValueRef a, LLVMValueRef b,
    unsigned first, unsigned count);

/* Adds a private variable with an initial value. */
LLVMValueRef ir_add_private(struct ir *, const char *name, LLVMValueRef value);

/* Whether it is an alloca of constant size in the entry block. */
bool ir_is_fixed_alloca(LLVMValueRef instruction);

/* Builds a pointer so many bytes past `base`. */
LLVMValueRef ir_offset(struct ir *, LLVMValueRef base, uint64_t bytes);

const char *ir_name(LLVMValueRef);
bool ir_is_atomic(LLVMValueRef instruction);
bool ir_is_landing_pad(LLVMBasicBlockRef);

/* Whether it is a call or an invoke. */
bool ir_is_call(LLVMValueRef instruction);

/* Whether it is a call that nothing may separate from the return after it. */
bool ir_is_forced_tail_call(LLVMValueRef instruction);

/* The name of the function that a call names, or "" for any other value. */
const char *ir_callee_name(LLVMValueRef instruction);

/* Whether a function, or a call or its callee, has a function attribute. */
bool ir_has_attribute(LLVMValueRef, const char *name);
void ir_add_attribute(struct ir *, LLVMValueRef, const char *name);
void ir_remove_attribute(LLVMValueRef, const char *name);

/* Declares a function of the runtime, which never throws. */
LLVMValueRef ir_declare(struct ir *, const char *name, LLVMTypeRef result,
    LLVMTypeRef *parameters, unsigned count);

/* Builds a call of mtcc's own, in the function's calling convention. */
LLVMValueRef ir_call(
    struct ir *, LLVMValueRef function, LLVMValueRef *arguments);

/* Declares a function of the runtime from its arguments, and calls it. */
LLVMValueRef ir_call_runtime(struct ir *, const char *name, LLVMTypeRef result,
    LLVMValueRef *arguments, unsigned count);

/* The same, for a function that takes "..." after `fixed_count` arguments. */
LLVMValueRef ir_call_variadic(struct ir *, const char *name, LLVMTypeRef result,
    const GPtrArray *arguments, unsigned fixed_count);

/*
 * Adds an empty function that ir_inline_helpers() will inline and delete. The
 * pass splits blocks this way, as LLVM-C would misplace their debug records.
 */
LLVMValueRef ir_add_helper(
    struct ir *, LLVMTypeRef result, LLVMTypeRef *parameters, unsigned count);
void ir_inline_helpers(struct ir *);

void ir_run_passes(struct ir *, const char *pipeline);

/* Branches to `rare` if `condition` holds, and marks that as unlikely. */
void ir_branch_rarely(struct ir *, LLVMValueRef condition,
    LLVMBasicBlockRef rare, LLVMBasicBlockRef usual);

#endif
