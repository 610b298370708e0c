#include "record/state/globals.h"

#include <llvm-c/Comdat.h>

#include "ir/function.h"
#include "record/state/contents.h"

#define CONSTRUCTORS "llvm.global_ctors"
#define ELF_HEADER "__ehdr_start"

enum { GLOBAL_SCOPE = 0, GLOBAL_LINKAGE_NAME = 4 };

/* The linker may drop a COMDAT, and then its local symbols cannot be named. */
static bool
can_be_listed(struct ir *ir, LLVMValueRef global)
{
	LLVMLinkage linkage = LLVMGetLinkage(global);

	return linkage != LLVMPrivateLinkage &&
	    linkage != LLVMAppendingLinkage &&
	    linkage != LLVMAvailableExternallyLinkage &&
	    (linkage != LLVMInternalLinkage || LLVMGetComdat(global) == NULL) &&
	    LLVMTypeOf(global) == ir->ptr;
}

GPtrArray *
globals_list(struct ir *ir)
{
	GPtrArray *list = g_ptr_array_new();

	FOR_GLOBALS(global, ir->module)
	if (can_be_listed(ir, global) && !LLVMIsDeclaration(global) &&
	    !LLVMIsThreadLocal(global))
		g_ptr_array_add(list, global);
	FOR_FUNCTIONS (function, ir->module)
		if (can_be_listed(ir, function) &&
		    function_is_address_taken(function))
			g_ptr_array_add(list, function);
	return list;
}

/* A global that the optimiser has split or shrunk keeps only its name. */
static void
describe_variable(
    struct unit *unit, struct plan_declaration *row, LLVMMetadataRef node)
{
	struct ir *ir = unit->ir;
	LLVMMetadataRef variable =
	    LLVMDIGlobalVariableExpressionGetVariable(node);
	const char *name = metadata_string(ir, variable, VARIABLE_NAME);

	row->kind = DECLARED_GLOBAL;
	row->parent = GPOINTER_TO_UINT(g_hash_table_lookup(
	    unit->state->scopes, metadata_operand(ir, variable, GLOBAL_SCOPE)));
	if (row->parent != 0 ||
	    *metadata_string(ir, variable, GLOBAL_LINKAGE_NAME) == '\0')
		row->name = plan_string(unit->plan, name);
	row->type = declarations_type(unit->state->declarations,
	    metadata_operand(ir, variable, VARIABLE_TYPE));
	if (!metadata_is_identity(
		ir, LLVMDIGlobalVariableExpressionGetExpression(node)))
		row->value = 0;
}

void
globals_declare(struct unit *unit)
{
	const GPtrArray *symbols = unit->state->symbols;

	for (unsigned i = 0; i < symbols->len; i++) {
		LLVMValueRef global = symbols->pdata[i];
		struct plan_declaration row = {
		    .kind = DECLARED_SYMBOL,
		    .value = i + 1,
		    .name = plan_string(unit->plan,
			positions_demangle(unit->positions, ir_name(global))),
		};

		if (LLVMIsAGlobalVariable(global)) {
			row.size = LLVMABISizeOfType(
			    unit->ir->layout, LLVMGlobalGetValueType(global));
			if (metadata_of_global(global) != NULL)
				describe_variable(
				    unit, &row, metadata_of_global(global));
		} else {
			row.type = declarations_type(unit->state->declarations,
			    metadata_operand(unit->ir,
				LLVMGetSubprogram(global), SUBPROGRAM_TYPE));
		}
		declarations_add(unit->state->declarations, row);
	}
}

static LLVMValueRef
elf_header(struct ir *ir)
{
	LLVMValueRef header = LLVMGetNamedGlobal(ir->module, ELF_HEADER);

	if (header == NULL) {
		header = LLVMAddGlobal(ir->module, ir->i8, ELF_HEADER);
		LLVMSetLinkage(header, LLVMExternalWeakLinkage);
		LLVMSetVisibility(header, LLVMHiddenVisibility);
	}
	return header;
}

/* It has the first priority, so that it runs before the program's own. */
static void
add_constructor(struct ir *ir, LLVMValueRef function)
{
	LLVMValueRef old = LLVMGetNamedGlobal(ir->module, CONSTRUCTORS);
	LLVMValueRef fields[] = {
	    ir_i32(ir, 0), function, LLVMConstNull(ir->ptr)};
	LLVMValueRef entry = LLVMConstStructInContext(
	    ir->context, fields, G_N_ELEMENTS(fields), false);
	g_autoptr(GPtrArray) entries = g_ptr_array_new();

	g_ptr_array_add(entries, entry);
	if (old != NULL) {
		LLVMValueRef list = LLVMGetInitializer(old);

		for (int i = 0; i < LLVMGetNumOperands(list); i++)
			g_ptr_array_add(entries, LLVMGetOperand(list, i));
		LLVMDeleteGlobal(old);
	}
	LLVMSetLinkage(ir_add_private(ir, CONSTRUCTORS,
			   LLVMConstArray2(LLVMTypeOf(entry),
			       (LLVMValueRef *)entries->pdata, entries->len)),
	    LLVMAppendingLinkage);
}

void
globals_register(struct unit *unit, LLVMValueRef descriptor)
{
	struct ir *ir = unit->ir;
	const GPtrArray *symbols = unit->state->symbols;
	LLVMValueRef fields[] = {descriptor, elf_header(ir),
	    ir_i64(ir, symbols->len),
	    LLVMConstArray2(
		ir->ptr, (LLVMValueRef *)symbols->pdata, symbols->len)};
	LLVMValueRef table = ir_add_private(ir, "mtcc.state",
	    LLVMConstStructInContext(
		ir->context, fields, G_N_ELEMENTS(fields), false));
	LLVMValueRef function = LLVMAddFunction(ir->module, "mtcc.register",
	    LLVMFunctionType(ir->void_type, NULL, 0, false));

	LLVMSetLinkage(function, LLVMInternalLinkage);
	function_mark(ir, function, MARK_OWN);
	function_begin_body(ir, function);
	ir_call_runtime(ir, "__mtcc_state_register", ir->void_type, &table, 1);
	LLVMBuildRetVoid(ir->builder);
	add_constructor(ir, function);
}
