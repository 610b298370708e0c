#include "rules/annotations.h"

#include "ir/ir.h"

static LLVMValueRef
initialiser_of(LLVMValueRef value)
{
	return LLVMIsAGlobalVariable(value) ? LLVMGetInitializer(value) : NULL;
}

/* An entry starts with the annotated thing and the global that has the text. */
static void
add_entry(GHashTable *table, LLVMValueRef entry)
{
	if (!LLVMIsAConstantStruct(entry) || LLVMGetNumOperands(entry) < 2 ||
	    !LLVMIsAFunction(LLVMGetOperand(entry, 0)))
		return;
	const char *symbol = ir_name(LLVMGetOperand(entry, 0));
	LLVMValueRef string = initialiser_of(LLVMGetOperand(entry, 1));
	size_t length;

	if (!LLVMIsAConstantDataArray(string) || !LLVMIsConstantString(string))
		return;
	const char *text = LLVMGetAsString(string, &length);

	g_hash_table_insert(table, g_strdup(symbol),
	    g_strdup_printf("%s%s%.*s", annotations_of(table, symbol),
		g_hash_table_contains(table, symbol) ? "\n" : "", (int)length,
		text));
}

GHashTable *
annotations_read(LLVMModuleRef module)
{
	LLVMValueRef entries = initialiser_of(
	    LLVMGetNamedGlobal(module, "llvm.global.annotations"));
	GHashTable *table;

	if (!LLVMIsAConstantArray(entries))
		return NULL;
	table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	for (int i = 0; i < LLVMGetNumOperands(entries); i++)
		add_entry(table, LLVMGetOperand(entries, i));
	return table;
}

const char *
annotations_of(GHashTable *table, const char *symbol)
{
	const char *text =
	    table == NULL ? NULL : g_hash_table_lookup(table, symbol);

	return text == NULL ? "" : text;
}
