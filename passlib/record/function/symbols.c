#include <string.h>

#include <llvm-c/Comdat.h>

#include "access/foreign.h"
#include "libc/libc_call.h"
#include "record/function/calls.h"
#include "record/function/symbols.h"
#include "record/plan/plan_writer.h"

/* Initialisers are searched only so far for the globals that they point to. */
#define CONSTANTS_SEARCHED 256

/* A string literal is named by so many of its characters. */
#define LITERAL_WIDTH 24

static void
number_symbol(
    struct traced_function *traced, GPtrArray *list, LLVMValueRef value)
{
	g_ptr_array_add(list, value);
	g_hash_table_insert(traced->symbols, value,
	    GUINT_TO_POINTER(traced->locals->len + traced->globals->len));
}

static struct plan_variable
describe_variable(struct traced_function *traced, LLVMValueRef value,
    LLVMTypeRef type, const char *name)
{
	struct plan_variable row = {
	    .type = plan_type(traced->plan,
		type_of_variable(traced->unit->types, value, &name)),
	};

	row.name = plan_string(traced->plan, name);
	if (LLVMTypeIsSized(type))
		row.size = LLVMABISizeOfType(traced->ir->layout, type);
	return row;
}

/* Returns a string literal as the source would spell it, or NULL. */
static char *
name_literal(LLVMValueRef global)
{
	if (LLVMGetLinkage(global) != LLVMPrivateLinkage ||
	    !name_is_among(ir_name(global), ".str* str str.*"))
		return NULL;
	const char *text =
	    LLVMIsAConstantAggregateZero(LLVMGetInitializer(global)) ?
	    "" :
	    constant_text(global);

	if (text == NULL)
		return NULL;
	g_autofree char *start = g_strndup(text, LITERAL_WIDTH);
	g_autofree char *escaped = g_strescape(start, NULL);

	return g_strdup_printf(
	    "\"%s\"%s", escaped, strlen(text) > LITERAL_WIDTH ? "..." : "");
}

static void
add_global(struct traced_function *traced, LLVMValueRef global)
{
	struct unit *unit = traced->unit;
	uint32_t row =
	    GPOINTER_TO_UINT(g_hash_table_lookup(unit->globals, global));

	if (row == 0) {
		g_autofree char *literal = name_literal(global);
		struct plan_variable variable = describe_variable(traced,
		    global, LLVMGlobalGetValueType(global),
		    positions_demangle(unit->positions, ir_name(global)));

		if (literal != NULL)
			variable = (struct plan_variable){variable.size,
			    plan_string(traced->plan, literal), PLAN_NONE};
		row = plan_add(traced->plan, PLAN_GLOBALS, &variable) + 1;
		g_hash_table_insert(
		    unit->globals, global, GUINT_TO_POINTER(row));
	}
	plan_add(traced->plan, PLAN_SYMBOLS, &(uint32_t){row - 1});
	number_symbol(traced, traced->globals, global);
}

static bool
is_plain_pointer(LLVMValueRef value)
{
	return LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == 0;
}

bool
symbol_is_known(const struct traced_function *traced, LLVMValueRef value)
{
	if (LLVMIsAGlobalVariable(value))
		return !LLVMIsThreadLocal(value) && is_plain_pointer(value);
	return LLVMIsAAllocaInst(value) &&
	    g_hash_table_contains(traced->symbols, value);
}

uint32_t
symbol_number(struct traced_function *traced, LLVMValueRef value)
{
	if (!g_hash_table_contains(traced->symbols, value))
		add_global(traced, value);
	return GPOINTER_TO_UINT(g_hash_table_lookup(traced->symbols, value)) -
	    1;
}

uint32_t
symbol_add_label(struct traced_function *traced, LLVMValueRef label)
{
	plan_add(traced->plan, PLAN_SYMBOLS, &(uint32_t){PLAN_NONE});
	number_symbol(traced, traced->globals, label);
	return symbol_number(traced, label);
}

/* The linker may keep another unit's copy, and drop what this one points to. */
static bool
has_final_initialiser(LLVMValueRef global)
{
	LLVMLinkage linkage = LLVMGetLinkage(global);

	return !LLVMIsDeclaration(global) && LLVMGetComdat(global) == NULL &&
	    (linkage == LLVMExternalLinkage || linkage == LLVMInternalLinkage ||
		linkage == LLVMPrivateLinkage);
}

/* Those of mtcc, of sanitizers and of annotations are not the program's. */
static bool
is_tool_constant(LLVMValueRef global)
{
	return LLVMGetLinkage(global) == LLVMPrivateLinkage &&
	    (*ir_name(global) == '\0' || LLVMGetSection(global) != NULL ||
		name_is_among(
		    ir_name(global), "mtcc* ___asan* __prof* __san*"));
}

static void
search_constant(
    struct traced_function *traced, LLVMValueRef constant, int *effort)
{
	if (LLVMIsAGlobalValue(constant)) {
		if (!symbol_is_known(traced, constant) ||
		    is_tool_constant(constant) ||
		    g_hash_table_contains(traced->symbols, constant))
			return;
		add_global(traced, constant);
		if (has_final_initialiser(constant) && (*effort)-- > 0)
			search_constant(
			    traced, LLVMGetInitializer(constant), effort);
	} else if (LLVMIsAConstantExpr(constant)) {
		search_constant(traced, LLVMGetOperand(constant, 0), effort);
	} else if (LLVMIsAConstantStruct(constant) ||
	    LLVMIsAConstantArray(constant)) {
		for (int i = 0;
		    i < LLVMGetNumOperands(constant) && (*effort)-- > 0; i++)
			search_constant(
			    traced, LLVMGetOperand(constant, i), effort);
	}
}

static void
note_access_type(struct traced_function *traced, LLVMValueRef instruction)
{
	bool is_store = LLVMIsAStoreInst(instruction) != NULL;
	uint64_t offset;

	if (!is_store && !LLVMIsALoadInst(instruction) &&
	    !LLVMIsAAtomicRMWInst(instruction) &&
	    !LLVMIsAAtomicCmpXchgInst(instruction))
		return;
	const struct type *type = type_of_access(traced->unit->types,
	    instruction, LLVMGetOperand(instruction, is_store), &offset);

	if (type == NULL || offset > UINT32_MAX)
		return;
	struct access_type found = {plan_type(traced->plan, type), offset};

	g_hash_table_insert(traced->access_types, instruction,
	    g_memdup2(&found, sizeof(found)));
}

static void
add_local(struct traced_function *traced, LLVMValueRef alloca)
{
	struct plan_variable row = describe_variable(
	    traced, alloca, LLVMGetAllocatedType(alloca), ir_name(alloca));

	row.size *= LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0));
	plan_add(traced->plan, PLAN_LOCALS, &row);
	number_symbol(traced, traced->locals, alloca);
}

/* SafeStack would move some of them to a second stack. */
static void
find_locals(struct traced_function *traced)
{
	if (ir_has_attribute(traced->function, "safestack"))
		return;
	FOR_INSTRUCTIONS (at, LLVMGetEntryBasicBlock(traced->function))
		if (ir_is_fixed_alloca(at) && is_plain_pointer(at) &&
		    !ir_is_own(traced->ir, at) &&
		    !foreign_instruction(traced->ir, at))
			add_local(traced, at);
}

void
symbols_find(struct traced_function *traced)
{
	int effort = CONSTANTS_SEARCHED;

	find_locals(traced);
	FOR_EACH (struct block, block, traced->cfg.order) {
		FOR_INSTRUCTIONS (instruction, block->ref) {
			if (ir_is_own(traced->ir, instruction) ||
			    LLVMIsALandingPadInst(instruction) ||
			    foreign_instruction(traced->ir, instruction))
				continue;
			note_access_type(traced, instruction);
			for (int i = 0; i < LLVMGetNumOperands(instruction);
			    i++)
				search_constant(traced,
				    LLVMGetOperand(instruction, i), &effort);
		}
	}
}
