#include "record/state/statements.h"

#include "record/function/calls.h"
#include "record/state/scopes.h"

#define UNUSED_DEPTH_MAX 8

struct search {
	struct function_state *state;
	const struct position *previous; /* In the order of the code. */
	GHashTable *lines;		 /* Those that have a breakpoint. */
	GHashTable *functions; /* The rows of those that have begun. */
	bool is_optimised;
};

static bool
falls_through(LLVMValueRef jump)
{
	LLVMBasicBlockRef block = LLVMGetInstructionParent(jump);

	return !LLVMIsConditional(jump) &&
	    LLVMGetFirstInstruction(block) != jump &&
	    LLVMGetSuccessor(jump, 0) == LLVMGetNextBasicBlock(block);
}

static bool
is_constant_offset(LLVMValueRef element)
{
	for (int i = 1; i < LLVMGetNumOperands(element); i++)
		if (!LLVMIsAConstant(LLVMGetOperand(element, i)))
			return false;
	return true;
}

/*
 * Code generation leaves out a value that nothing uses, as in `(void)x`, even
 * at -O0.
 */
static bool
is_unused(LLVMValueRef value, unsigned depth)
{
	bool is_pure = LLVMIsALoadInst(value) ?
	    !LLVMGetVolatile(value) &&
		LLVMGetOrdering(value) == LLVMAtomicOrderingNotAtomic :
	    LLVMIsAGetElementPtrInst(value) || LLVMIsACastInst(value) ||
		LLVMIsABinaryOperator(value) || LLVMIsACmpInst(value);

	if (!is_pure || depth == UNUSED_DEPTH_MAX)
		return false;
	FOR_USES (use, value)
		if (!is_unused(LLVMGetUser(use), depth + 1))
			return false;
	return true;
}

static bool
makes_code(const struct ir *ir, LLVMValueRef instruction)
{
	if (is_unused(instruction, 0))
		return false;
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMPHI:
	case LLVMLandingPad:
	case LLVMUnreachable:
		return false;
	case LLVMBr:
		return !ir_is_own(ir, instruction) &&
		    !falls_through(instruction);
	case LLVMGetElementPtr:
		return !ir_is_own(ir, instruction) &&
		    !is_constant_offset(instruction);
	default:
		return !ir_is_own(ir, instruction) &&
		    !ir_is_fixed_alloca(instruction) &&
		    !name_is_among(ir_callee_name(instruction),
			"llvm.lifetime.* llvm.dbg.* llvm.assume");
	}
}

static bool
is_same_line(const struct position *a, const struct position *b)
{
	return a != NULL && a->line == b->line && a->file == b->file &&
	    a->inlined_at == b->inlined_at;
}

/* The innermost scope that is a function or, if asked, has variables. */
static uint32_t
enclosing(struct function_state *state, uint32_t scope, bool takes_blocks)
{
	for (;;) {
		const struct plan_declaration *row =
		    declarations_row(state->unit->declarations, scope);

		if (row->kind == DECLARED_FUNCTION ||
		    (takes_blocks &&
			g_hash_table_contains(
			    state->filled, GUINT_TO_POINTER(scope))))
			return scope;
		scope = row->parent;
	}
}

/*
 * A breakpoint goes at the first place that its line has in each scope. An
 * optimiser may have copied the line, so there it goes at every place. A
 * landing pad may come first and never run, so it does not count as the first.
 */
static unsigned
classify(struct search *search, LLVMMetadataRef location,
    const struct position *position, bool is_pad)
{
	struct function_state *state = search->state;
	uint32_t scope = scope_at(state, location);
	gint64 line =
	    (gint64)enclosing(state, scope, true) << 32 | position->line;
	unsigned flags = 0;

	if (is_same_line(search->previous, position))
		return STATEMENT_CONTINUES;
	if (!g_hash_table_contains(search->lines, &line) ||
	    search->is_optimised)
		flags |= STATEMENT_BREAKS;
	if (!is_pad)
		g_hash_table_add(search->lines, g_memdup2(&line, sizeof(line)));
	if (g_hash_table_add(search->functions,
		GUINT_TO_POINTER(enclosing(state, scope, false))))
		flags |= STATEMENT_BEGINS;
	return flags;
}

static void
search_block(struct search *search, LLVMBasicBlockRef block)
{
	struct traced_function *traced = search->state->traced;
	bool is_pad =
	    LLVMIsALandingPadInst(LLVMGetFirstInstruction(block)) != NULL;
	bool is_first = true;

	FOR_INSTRUCTIONS (instruction, block) {
		LLVMMetadataRef location =
		    LLVMInstructionGetDebugLoc(instruction);

		if (location == NULL || LLVMDILocationGetLine(location) == 0 ||
		    !makes_code(traced->ir, instruction))
			continue;
		const struct position *position =
		    position_of(traced->unit->positions, instruction);

		if (is_first || !is_same_line(search->previous, position))
			g_hash_table_insert(search->state->statements,
			    instruction,
			    GUINT_TO_POINTER(
				classify(search, location, position, is_pad) +
				1));
		search->previous = position;
		is_first = false;
	}
	if (is_pad)
		search->previous = NULL;
}

void
statements_find(struct function_state *state)
{
	g_autoptr(GHashTable) lines =
	    g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
	struct search search = {state, NULL, lines, functions,
	    !ir_has_attribute(state->traced->function, "optnone")};

	FOR_BLOCKS (block, state->traced->function)
		search_block(&search, block);
}

void
statements_probe(struct function_state *state, const struct probe *probe)
{
	unsigned found = GPOINTER_TO_UINT(
	    g_hash_table_lookup(state->statements, probe->instruction));

	if (found == 0)
		return;
	struct plan_site site =
	    traced_site(probe->traced, MT_STATEMENT, probe->instruction);

	site.name = 0;
	site.declaration =
	    scope_at(state, LLVMInstructionGetDebugLoc(probe->instruction));
	site.state = found - 1;
	note_event(probe->traced, probe->instruction, &site, NULL, NULL);
}
