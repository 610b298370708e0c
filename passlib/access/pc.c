/*
 * Code generation moves, folds and copies instructions, so a label beside an
 * access may end up beside something else. So the target turns the access into
 * inline assembly, with the label inside.
 *
 * A label is a local assembler symbol. It is set to 0 at the top of the file,
 * and to its place when the assembler reaches that. Data comes last in the
 * file, and so sees the final value.
 */
#include <string.h>

#include "access/pc.h"
#include "ir/function.h"
#include "target/target.h"

#define LABEL_PREFIX ".Lmtcc_pc."

static unsigned
label_kind(const struct ir *ir, bool is_write)
{
	return ir_metadata_kind(
	    ir, is_write ? "mtcc.store.pc" : "mtcc.load.pc");
}

static LLVMValueRef
find_label(const struct ir *ir, LLVMValueRef instruction, bool is_write)
{
	LLVMValueRef node =
	    LLVMGetMetadata(instruction, label_kind(ir, is_write));

	return node == NULL ? NULL : LLVMGetOperand(node, 0);
}

/* Link-time optimisation joins modules, so names must differ between them. */
static LLVMValueRef
add_label(struct ir *ir, LLVMValueRef function)
{
	size_t length;
	g_autofree char *name = g_strdup_printf(LABEL_PREFIX "%x.%x",
	    g_str_hash(LLVMGetSourceFileName(ir->module, &length)),
	    g_str_hash(ir_name(function)));
	LLVMValueRef label = LLVMAddGlobal(ir->module, ir->i8, name);

	LLVMSetUnnamedAddress(label, LLVMGlobalUnnamedAddr);
	return label;
}

LLVMValueRef
pc_label(struct ir *ir, LLVMValueRef instruction, bool is_write)
{
	LLVMValueRef label = find_label(ir, instruction, is_write);

	if (label != NULL ||
	    !target_of(ir->module)->can_label_access(ir, instruction))
		return label;
	label = add_label(ir, IR_FUNCTION_OF(instruction));
	ir_set_metadata(ir, instruction, label_kind(ir, is_write),
	    &(LLVMMetadataRef){LLVMValueAsMetadata(label)}, 1);
	return label;
}

void
pc_remove_labels(const struct ir *ir, LLVMValueRef instruction)
{
	LLVMSetMetadata(instruction, label_kind(ir, false), NULL);
	LLVMSetMetadata(instruction, label_kind(ir, true), NULL);
}

/*
 * If code generation copies the instruction, no single address is right, so the
 * label is then set to 0.
 */
static char *
label_assembly(LLVMValueRef label)
{
	const char *name = label == NULL ? NULL : ir_name(label);

	if (name == NULL)
		return g_strdup("");
	return g_strdup_printf(".ifdef %1$s.seen\n.set %1$s, 0\n.else\n"
			       ".set %1$s.seen, 1\n.set %1$s, .\n.endif\n",
	    name);
}

static bool
replace_if_labelled(struct ir *ir, LLVMValueRef instruction)
{
	LLVMValueRef load = find_label(ir, instruction, false);
	LLVMValueRef store = find_label(ir, instruction, true);

	if (load == NULL && store == NULL)
		return false;
	g_autofree char *before_load = label_assembly(load);
	g_autofree char *before_store = label_assembly(store);

	target_of(ir->module)
	    ->label_access(ir, instruction, before_load, before_store);
	return true;
}

static void
replace_in_function(struct ir *ir, LLVMValueRef function)
{
	bool has_labels = false;

	FOR_BLOCKS (block, function) {
		LLVMValueRef next = LLVMGetFirstInstruction(block), instruction;

		while ((instruction = next) != NULL) {
			next = LLVMGetNextInstruction(instruction);
			has_labels |= replace_if_labelled(ir, instruction);
		}
	}
	if (has_labels)
		function_forbid_inlining(ir, function);
}

void
pc_place_labels(struct ir *ir)
{
	g_autoptr(GString) defaults = g_string_new(NULL);

	FOR_GLOBALS(global, ir->module)
	if (g_str_has_prefix(ir_name(global), LABEL_PREFIX))
		g_string_append_printf(
		    defaults, ".set %s, 0\n", ir_name(global));
	if (defaults->len == 0)
		return;
	LLVMAppendModuleInlineAsm(ir->module, defaults->str, defaults->len);
	FOR_FUNCTIONS (function, ir->module)
		replace_in_function(ir, function);
}
