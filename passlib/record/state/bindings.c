#include "record/state/bindings.h"
#include "record/function/dominators.h"

#include "record/function/symbols.h"
#include "record/state/scopes.h"

static bool
is_fixed_local(
    const struct function_state *state, const struct binding *binding)
{
	return binding->kind == BINDING_ADDRESS && binding->is_declaration &&
	    binding->value != NULL && LLVMIsAAllocaInst(binding->value) &&
	    symbol_is_known(state->traced, binding->value);
}

static bool
is_within(const struct function_state *state, const struct binding *binding)
{
	const GArray *all = state->unit->bindings;

	return binding < &g_array_index(all, struct binding, all->len) &&
	    binding->function == state->traced->function;
}

void
bindings_find(struct function_state *state)
{
	unsigned first = GPOINTER_TO_UINT(g_hash_table_lookup(
	    state->unit->first_bindings, state->traced->function));

	if (first == 0)
		return;
	for (struct binding *binding = &g_array_index(
		 state->unit->bindings, struct binding, first - 1);
	    is_within(state, binding); binding++) {
		uint32_t number =
		    scope_variable(state, binding->variable, binding->location);
		struct plan_declaration *row =
		    declarations_row(state->unit->declarations, number);

		if (is_fixed_local(state, binding)) {
			row->kind = DECLARED_LOCAL;
			row->value =
			    symbol_number(state->traced, binding->value) + 1;
		}
		if (!g_hash_table_contains(state->bindings, binding->before))
			g_hash_table_insert(
			    state->bindings, binding->before, binding);
	}
}

/* A debug record, unlike an instruction, may name a value not yet made. */
static bool
is_available(struct function_state *state, LLVMValueRef value, LLVMValueRef at)
{
	const struct cfg *cfg = &state->traced->cfg;

	if (value == NULL || LLVMIsUndef(value))
		return false;
	if (!LLVMIsAInstruction(value))
		return LLVMIsAArgument(value) || LLVMIsAConstantInt(value) ||
		    LLVMIsAConstantFP(value) || LLVMIsNull(value) ||
		    (LLVMIsAGlobalVariable(value) && !LLVMIsThreadLocal(value));
	if (!g_hash_table_contains(state->probed, value))
		return false;
	LLVMBasicBlockRef home = LLVMIsAInvokeInst(value) ?
	    LLVMGetNormalDest(value) :
	    LLVMGetInstructionParent(value);
	uint32_t first = cfg_block(cfg, home)->rank;
	uint32_t rank = cfg_block(cfg, LLVMGetInstructionParent(at))->rank;

	if (state->dominators == NULL)
		state->dominators = dominators_find(cfg);
	while (rank > first)
		rank = state->dominators[rank];
	return rank == first;
}

/* Returns the bits of a scalar as an integer or a pointer, or else NULL. */
static LLVMValueRef
as_number(struct ir *ir, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	switch (LLVMGetTypeKind(type)) {
	case LLVMPointerTypeKind:
		return type == ir->ptr ? value : NULL;
	case LLVMIntegerTypeKind:
		return LLVMGetIntTypeWidth(type) <= 64 ? ir_to_i64(ir, value) :
							 NULL;
	case LLVMFloatTypeKind:
		return ir_to_i64(ir,
		    ir_own(
			ir, LLVMBuildBitCast(ir->builder, value, ir->i32, "")));
	case LLVMDoubleTypeKind:
		return ir_own(
		    ir, LLVMBuildBitCast(ir->builder, value, ir->i64, ""));
	default:
		return NULL;
	}
}

/* The bytes of a value or of an array of variable length; otherwise NULL. */
static LLVMValueRef
bound_size(struct ir *ir, const struct binding *binding)
{
	LLVMValueRef value = binding->value;

	if (binding->kind == BINDING_VALUE)
		return ir_i64(
		    ir, LLVMStoreSizeOfType(ir->layout, LLVMTypeOf(value)));
	if (!LLVMIsAAllocaInst(value) || ir_is_fixed_alloca(value))
		return NULL;
	return ir_arithmetic(ir, LLVMMul, LLVMGetOperand(value, 0),
	    ir_i64(ir,
		LLVMABISizeOfType(ir->layout, LLVMGetAllocatedType(value))));
}

static void
note_binding(struct function_state *state, const struct probe *probe,
    const struct binding *binding)
{
	struct ir *ir = probe->ir;
	struct plan_site site =
	    traced_site(probe->traced, MT_BINDING, probe->instruction);
	LLVMValueRef number = NULL, size = NULL;

	site.name = 0;
	site.declaration =
	    scope_variable(state, binding->variable, binding->location);
	ir_before(ir, probe->instruction);
	if (binding->kind != BINDING_SLOT && binding->kind != BINDING_OTHER &&
	    is_available(state, binding->value, probe->instruction))
		number = as_number(ir, binding->value);
	if (number != NULL && binding->kind == BINDING_INDIRECT)
		number = ir_is_fixed_alloca(number) ?
		    ir_own(
			ir, LLVMBuildLoad2(ir->builder, ir->ptr, number, "")) :
		    NULL;
	if (number != NULL) {
		site.state = binding->kind == BINDING_VALUE ? BINDS_VALUE :
							      BINDS_ADDRESS;
		size = bound_size(ir, binding);
	}
	note_event(probe->traced, probe->instruction, &site, number, size);
}

void
bindings_probe(struct function_state *state, const struct probe *probe)
{
	const struct binding *binding =
	    g_hash_table_lookup(state->bindings, probe->instruction);

	for (; binding != NULL && is_within(state, binding) &&
	    binding->before == probe->instruction;
	    binding++)
		if (!is_fixed_local(state, binding) &&
		    !ir_is_fixed_alloca(probe->instruction) &&
		    !LLVMIsAPHINode(probe->instruction) &&
		    !LLVMIsALandingPadInst(probe->instruction))
			note_binding(state, probe, binding);
	g_hash_table_add(state->probed, probe->instruction);
}

void
bindings_probe_result(struct function_state *state, const struct probe *probe)
{
	LLVMValueRef call = probe->instruction;

	if (!g_str_has_prefix(
		ir_callee_name(call), "llvm.threadlocal.address") ||
	    !LLVMIsAGlobalVariable(LLVMGetOperand(call, 0)))
		return;
	LLVMMetadataRef global = metadata_of_global(LLVMGetOperand(call, 0));
	struct plan_site site = traced_site(probe->traced, MT_BINDING, call);

	if (global == NULL)
		return;
	site.name = 0;
	site.state = BINDS_ADDRESS;
	site.declaration = scope_thread_local(
	    state, LLVMDIGlobalVariableExpressionGetVariable(global));
	note_event(probe->traced, probe->next, &site, call, NULL);
}
