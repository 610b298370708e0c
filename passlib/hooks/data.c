#include <string.h>

#include <llvm-c/Comdat.h>

#include "hooks/data.h"

LLVMValueRef
data_string(struct hook_context *context, const char *text)
{
	struct ir *ir = context->ir;
	LLVMValueRef global;

	if (text == NULL)
		return LLVMConstNull(ir->ptr);
	if ((global = g_hash_table_lookup(context->strings, text)) != NULL)
		return global;
	global = ir_add_private(ir, "__mtcc_text",
	    LLVMConstStringInContext2(ir->context, text, strlen(text), false));
	LLVMSetGlobalConstant(global, true);
	LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
	LLVMSetAlignment(global, 1);
	g_hash_table_insert(context->strings, g_strdup(text), global);
	return global;
}

LLVMValueRef
data_variable(
    struct hook_context *context, LLVMValueRef *fields, unsigned count)
{
	struct ir *ir = context->ir;
	LLVMValueRef global = ir_add_private(ir, "__mtcc_hook_data",
	    LLVMConstStructInContext(ir->context, fields, count, false));

	/* AddressSanitizer pads no variable that has a section of this kind. */
	LLVMSetSection(global, "mtcc_hooks");
	LLVMSetAlignment(global, sizeof(void *));
	return global;
}

LLVMValueRef
data_site(struct hook_context *context, struct site site, LLVMValueRef owner)
{
	struct ir *ir = context->ir;
	LLVMValueRef fields[] = {
	    data_string(context, site.position->function),
	    data_string(context, site.position->file),
	    data_string(context, site.block != NULL ? site.block : ""),
	    ir_i32(ir, site.position->line),
	    ir_i32(ir, site.position->column),
	    ir_i32(ir, site.size),
	    LLVMConstInt(ir->i8, site.is_write, false),
	    site.pc != NULL ? site.pc : LLVMConstNull(ir->ptr),
	};
	LLVMValueRef global =
	    data_variable(context, fields, G_N_ELEMENTS(fields));

	if (owner != NULL) {
		g_autofree char *section = g_strdup_printf(
		    ".data.mtcc_sites.%x", g_str_hash(ir_name(owner)));

		LLVMSetSection(global, section);
		LLVMSetComdat(global, LLVMGetComdat(owner));
	}
	return global;
}

void
data_share(struct hook_context *context, LLVMValueRef global)
{
	LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
	LLVMSetVisibility(global, LLVMHiddenVisibility);
	LLVMSetComdat(global,
	    LLVMGetOrInsertComdat(context->ir->module, ir_name(global)));
}

LLVMValueRef
data_weak_function(struct hook_context *context, const char *name)
{
	struct ir *ir = context->ir;
	LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);

	if (function == NULL)
		function =
		    LLVMGetNamedGlobalAlias(ir->module, name, strlen(name));
	if (function != NULL)
		return function;
	function = LLVMAddFunction(
	    ir->module, name, LLVMFunctionType(ir->void_type, NULL, 0, false));
	LLVMSetLinkage(function, LLVMExternalWeakLinkage);
	return function;
}

/* The optimiser gives a static function whatever parameters it likes. */
static bool
is_unusable(const struct ir *ir, const char *name)
{
	LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);

	return LLVMGetNamedGlobal(ir->module, name) != NULL ||
	    (function != NULL &&
		LLVMGetFunctionCallConv(function) != LLVMCCallConv);
}

LLVMValueRef
data_hook(struct hook_context *context, const char *name)
{
	struct ir *ir = context->ir;
	LLVMValueRef fields[] = {
	    LLVMConstNull(ir->ptr), data_string(context, name)};

	if (name != NULL && is_unusable(ir, name))
		g_string_printf(context->error,
		    "'%s' cannot be a hook: it is a variable or a static function here",
		    name);
	else if (name != NULL)
		fields[0] = data_weak_function(context, name);
	return LLVMConstStructInContext(
	    ir->context, fields, G_N_ELEMENTS(fields), false);
}
