/*
 * The variables whose addresses are told once, and not logged: a function's
 * fixed allocas, and the globals that it names.
 */
#include <llvm-c/Comdat.h>

#include "access.h"
#include "subject.h"

/* Initialisers are searched only so far for the globals that they point to. */
#define CONSTANTS_SEARCHED 256

static void
number_symbol(struct subject *subject, GPtrArray *list, LLVMValueRef value)
{
	g_ptr_array_add(list, value);
	g_hash_table_insert(subject->symbols, value,
	    GUINT_TO_POINTER(subject->locals->len + subject->globals->len));
}

static struct plan_variable
describe_variable(struct subject *subject, LLVMValueRef value, LLVMTypeRef type,
    const char *name)
{
	struct plan_variable row = {
	    .type = plan_type(subject->plan,
		type_of_variable(subject->unit->types, value, &name)),
	};

	row.name = plan_string(subject->plan, name);
	if (LLVMTypeIsSized(type))
		row.size = LLVMABISizeOfType(subject->ir->layout, type);
	return row;
}

static void
add_global(struct subject *subject, LLVMValueRef global)
{
	struct unit *unit = subject->unit;
	uint32_t row =
	    GPOINTER_TO_UINT(g_hash_table_lookup(unit->globals, global));

	if (row == 0) {
		struct plan_variable variable = describe_variable(subject,
		    global, LLVMGlobalGetValueType(global),
		    positions_demangle(unit->positions, ir_name(global)));

		row = plan_add(subject->plan, PLAN_GLOBALS, &variable) + 1;
		g_hash_table_insert(
		    unit->globals, global, GUINT_TO_POINTER(row));
	}
	plan_add(subject->plan, PLAN_SYMBOLS, &(uint32_t){row - 1});
	number_symbol(subject, subject->globals, global);
}

static bool
is_plain_pointer(LLVMValueRef value)
{
	return LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == 0;
}

bool
symbol_is_known(const struct subject *subject, LLVMValueRef value)
{
	if (LLVMIsAGlobalVariable(value))
		return !LLVMIsThreadLocal(value) && is_plain_pointer(value);
	return LLVMIsAAllocaInst(value) &&
	    g_hash_table_contains(subject->symbols, value);
}

uint32_t
symbol_number(struct subject *subject, LLVMValueRef value)
{
	if (!g_hash_table_contains(subject->symbols, value))
		add_global(subject, value);
	return GPOINTER_TO_UINT(g_hash_table_lookup(subject->symbols, value)) -
	    1;
}

uint32_t
symbol_add_label(struct subject *subject, LLVMValueRef label)
{
	plan_add(subject->plan, PLAN_SYMBOLS, &(uint32_t){PLAN_NONE});
	number_symbol(subject, subject->globals, label);
	return symbol_number(subject, label);
}

/* Another unit's copy might point elsewhere, and this one's targets be gone. */
static bool
has_final_initialiser(LLVMValueRef global)
{
	LLVMLinkage linkage = LLVMGetLinkage(global);

	return !LLVMIsDeclaration(global) && LLVMGetComdat(global) == NULL &&
	    (linkage == LLVMExternalLinkage || linkage == LLVMInternalLinkage);
}

/* A literal is worth a relocation only if an address is computed from it. */
static void
search_constant(struct subject *subject, LLVMValueRef constant, int *effort)
{
	if (LLVMIsAGlobalValue(constant)) {
		if (!symbol_is_known(subject, constant) ||
		    LLVMGetLinkage(constant) == LLVMPrivateLinkage ||
		    g_hash_table_contains(subject->symbols, constant))
			return;
		add_global(subject, constant);
		if (has_final_initialiser(constant) && (*effort)-- > 0)
			search_constant(
			    subject, LLVMGetInitializer(constant), effort);
	} else if (LLVMIsAConstantExpr(constant)) {
		search_constant(subject, LLVMGetOperand(constant, 0), effort);
	} else if (LLVMIsAConstantStruct(constant) ||
	    LLVMIsAConstantArray(constant)) {
		for (int i = 0;
		    i < LLVMGetNumOperands(constant) && (*effort)-- > 0; i++)
			search_constant(
			    subject, LLVMGetOperand(constant, i), effort);
	}
}

static void
note_access_type(struct subject *subject, LLVMValueRef instruction)
{
	bool is_store = LLVMIsAStoreInst(instruction) != NULL;
	uint64_t offset;

	if (!is_store && !LLVMIsALoadInst(instruction) &&
	    !LLVMIsAAtomicRMWInst(instruction) &&
	    !LLVMIsAAtomicCmpXchgInst(instruction))
		return;
	const struct type *type = type_of_access(subject->unit->types,
	    instruction, LLVMGetOperand(instruction, is_store), &offset);

	if (type == NULL || offset > UINT32_MAX)
		return;
	struct access_type found = {plan_type(subject->plan, type), offset};

	g_hash_table_insert(subject->access_types, instruction,
	    g_memdup2(&found, sizeof(found)));
}

static void
add_local(struct subject *subject, LLVMValueRef alloca)
{
	struct plan_variable row = describe_variable(
	    subject, alloca, LLVMGetAllocatedType(alloca), ir_name(alloca));

	row.size *= LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0));
	plan_add(subject->plan, PLAN_LOCALS, &row);
	number_symbol(subject, subject->locals, alloca);
}

/* SafeStack would move some of them to a second stack. */
static void
find_locals(struct subject *subject)
{
	if (ir_has_attribute(subject->function, "safestack"))
		return;
	FOR_INSTRUCTIONS (at, LLVMGetEntryBasicBlock(subject->function))
		if (ir_is_fixed_alloca(at) && is_plain_pointer(at) &&
		    !ir_is_own(subject->ir, at) &&
		    !access_is_foreign(subject->ir, at))
			add_local(subject, at);
}

void
symbols_find(struct subject *subject)
{
	int effort = CONSTANTS_SEARCHED;

	find_locals(subject);
	FOR_EACH (struct block, block, subject->flow.order) {
		FOR_INSTRUCTIONS (instruction, block->ref) {
			if (ir_is_own(subject->ir, instruction) ||
			    LLVMIsALandingPadInst(instruction) ||
			    access_is_foreign(subject->ir, instruction))
				continue;
			note_access_type(subject, instruction);
			for (int i = 0; i < LLVMGetNumOperands(instruction);
			    i++)
				search_constant(subject,
				    LLVMGetOperand(instruction, i), &effort);
		}
	}
}
