#include <string.h>

#include "ir/function.h"
#include "ir/printer.h"

static LLVMAttributeRef
find_attribute(LLVMValueRef function, const char *name)
{
	return LLVMGetStringAttributeAtIndex(
	    function, LLVMAttributeFunctionIndex, name, strlen(name));
}

char *
function_attribute(LLVMValueRef function, const char *name)
{
	LLVMAttributeRef attribute = find_attribute(function, name);
	unsigned length;

	if (attribute == NULL)
		return NULL;
	const char *value = LLVMGetStringAttributeValue(attribute, &length);

	return g_strndup(length == 0 ? "" : value, length);
}

bool
function_has_mark(LLVMValueRef function, const char *mark)
{
	return find_attribute(function, mark) != NULL;
}

void
function_mark(struct ir *ir, LLVMValueRef function, const char *mark)
{
	LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
	    LLVMCreateStringAttribute(ir->context, mark, strlen(mark), "", 0));
}

static bool
is_resolver(LLVMValueRef function)
{
	FOR_USES (use, function)
		if (LLVMIsAGlobalIFunc(LLVMGetUser(use)))
			return true;
	return false;
}

GPtrArray *
functions_claim(struct ir *ir, const char *mark)
{
	GPtrArray *functions = g_ptr_array_new();

	FOR_FUNCTIONS (function, ir->module) {
		if (LLVMIsDeclaration(function) || is_resolver(function) ||
		    ir_has_attribute(function, "naked") ||
		    function_has_mark(function, MARK_OWN) ||
		    function_has_mark(function, MARK_RECORDED) ||
		    function_has_mark(function, mark))
			continue;
		function_mark(ir, function, mark);
		g_ptr_array_add(functions, function);
	}
	return functions;
}

void
function_forbid_inlining(struct ir *ir, LLVMValueRef function)
{
	ir_remove_attribute(function, "alwaysinline");
	ir_add_attribute(ir, function, "noinline");
}

void
function_name_blocks(const struct ir *ir, LLVMValueRef function)
{
	g_autoptr(GHashTable) numbers = printer_number_values(ir, function);

	FOR_BLOCKS (block, function) {
		if (*LLVMGetBasicBlockName(block) != '\0')
			continue;
		g_autofree char *name = printer_block_label(block, numbers);

		LLVMSetValueName2(
		    LLVMBasicBlockAsValue(block), name, strlen(name));
	}
}

/* llvm.localescape names fixed allocas, and must stay in their block. */
static bool
is_frame_escape(LLVMValueRef instruction)
{
	return strcmp(ir_callee_name(instruction), "llvm.localescape") == 0;
}

LLVMValueRef
function_start(LLVMValueRef function)
{
	LLVMValueRef start =
	    LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));

	while (ir_is_fixed_alloca(start) || is_frame_escape(start))
		start = LLVMGetNextInstruction(start);
	return start;
}

void
function_gather_allocas(struct ir *ir, LLVMValueRef function)
{
	LLVMValueRef start = function_start(function), next;

	for (LLVMValueRef at = start; at != NULL; at = next) {
		next = LLVMGetNextInstruction(at);
		if (ir_is_fixed_alloca(at) || is_frame_escape(at))
			ir_move_before(ir, at, start);
	}
}

void
function_begin_body(struct ir *ir, LLVMValueRef function)
{
	LLVMPositionBuilderAtEnd(ir->builder,
	    LLVMAppendBasicBlockInContext(ir->context, function, ""));
	LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}

GPtrArray *
block_predecessors(LLVMBasicBlockRef block)
{
	GPtrArray *blocks = g_ptr_array_new();

	FOR_USES (use, LLVMBasicBlockAsValue(block))
		if (LLVMIsAInstruction(LLVMGetUser(use)))
			g_ptr_array_add(
			    blocks, LLVMGetInstructionParent(LLVMGetUser(use)));
	return blocks;
}

LLVMValueRef
block_add_phi(struct ir *ir, LLVMBasicBlockRef block, LLVMTypeRef type)
{
	LLVMPositionBuilderBeforeInstrAndDbgRecords(
	    ir->builder, LLVMGetFirstInstruction(block));
	LLVMSetCurrentDebugLocation2(ir->builder, NULL);
	return ir_own(ir, LLVMBuildPhi(ir->builder, type, ""));
}

void
function_admit_side_effects(LLVMValueRef value)
{
	static const char *const promises[] = {
	    "memory", "nofree", "nosync", "willreturn", "speculatable"};

	for (size_t i = 0; i < G_N_ELEMENTS(promises); i++)
		ir_remove_attribute(value, promises[i]);
}
