#include <stdlib.h>
#include <string.h>

#include "debuginfo/metadata.h"
#include "ir/debug_records.h"

#define DW_OP_DEREF 0x06

struct collector {
	struct ir *ir;
	GArray *bindings;
	LLVMValueRef function, before;
	LLVMMetadataRef location;
	/* Expressions cannot be read, but equal ones are the same node. */
	LLVMMetadataRef identity, dereference;
};

bool
metadata_is(LLVMMetadataRef node, LLVMMetadataKind kind)
{
	return node != NULL && LLVMGetMetadataKind(node) == kind;
}

/* Returns 0 for NULL, and for metadata that is not a node. */
static unsigned
operand_count(struct ir *ir, LLVMMetadataRef node)
{
	if (node == NULL)
		return 0;
	LLVMValueRef wrapped = LLVMMetadataAsValue(ir->context, node);

	return LLVMIsAMDNode(wrapped) ? LLVMGetMDNodeNumOperands(wrapped) : 0;
}

/* LLVM-C gives a node's operands only if both are wrapped as values. */
static LLVMValueRef
wrapped_operand(struct ir *ir, LLVMMetadataRef node, unsigned n)
{
	if (n >= operand_count(ir, node))
		return NULL;
	return LLVMGetOperand(LLVMMetadataAsValue(ir->context, node), n);
}

static LLVMMetadataRef
unwrap(LLVMValueRef wrapped)
{
	return wrapped != NULL ? LLVMValueAsMetadata(wrapped) : NULL;
}

LLVMMetadataRef
metadata_operand(struct ir *ir, LLVMMetadataRef node, unsigned n)
{
	return unwrap(wrapped_operand(ir, node, n));
}

const char *
metadata_string(struct ir *ir, LLVMMetadataRef node, unsigned n)
{
	LLVMValueRef operand = wrapped_operand(ir, node, n);
	unsigned length;
	const char *text =
	    operand != NULL ? LLVMGetMDString(operand, &length) : NULL;

	return text != NULL ? text : "";
}

bool
metadata_number(
    struct ir *ir, LLVMMetadataRef node, unsigned n, uint64_t *number)
{
	LLVMValueRef operand = wrapped_operand(ir, node, n);

	if (LLVMIsAConstantInt(operand) == NULL ||
	    LLVMGetIntTypeWidth(LLVMTypeOf(operand)) > 64)
		return false;
	*number = LLVMConstIntGetZExtValue(operand);
	return true;
}

char *
metadata_field(struct ir *ir, LLVMMetadataRef node, const char *name)
{
	char *text =
	    LLVMPrintValueToString(LLVMMetadataAsValue(ir->context, node));
	g_autofree char *label = g_strconcat(name, ": ", NULL);
	const char *found = g_strrstr(text, label);
	const char *start = found != NULL ? found + strlen(label) : "";
	char *field = g_strndup(start, strcspn(start, ",)"));

	LLVMDisposeMessage(text);
	return field;
}

bool
metadata_is_identity(struct ir *ir, LLVMMetadataRef expression)
{
	LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ir->module);
	LLVMMetadataRef identity =
	    LLVMDIBuilderCreateExpression(builder, NULL, 0);

	LLVMDisposeDIBuilder(builder);
	return expression == NULL || expression == identity;
}

GPtrArray *
metadata_operands(struct ir *ir, LLVMMetadataRef node)
{
	unsigned count = operand_count(ir, node);
	GPtrArray *nodes = g_ptr_array_sized_new(count);

	for (unsigned i = 0; i < count; i++)
		g_ptr_array_add(nodes, metadata_operand(ir, node, i));
	return nodes;
}

const char *
metadata_symbol(struct ir *ir, LLVMMetadataRef subprogram)
{
	const char *symbol =
	    metadata_string(ir, subprogram, SUBPROGRAM_LINKAGE_NAME);

	return *symbol != '\0' ?
	    symbol :
	    metadata_string(ir, subprogram, SUBPROGRAM_NAME);
}

LLVMMetadataRef
metadata_signature(struct ir *ir, LLVMValueRef function)
{
	LLVMMetadataRef type =
	    metadata_operand(ir, LLVMGetSubprogram(function), SUBPROGRAM_TYPE);

	return metadata_operand(ir, type, TYPE_BASE);
}

LLVMMetadataRef
metadata_of_global(LLVMValueRef global)
{
	size_t count;
	LLVMValueMetadataEntry *entries =
	    LLVMGlobalCopyAllMetadata(global, &count);
	LLVMMetadataRef found = NULL;

	for (unsigned i = 0; i < count && found == NULL; i++) {
		LLVMMetadataRef node =
		    LLVMValueMetadataEntriesGetMetadata(entries, i);

		if (metadata_is(
			node, LLVMDIGlobalVariableExpressionMetadataKind))
			found = node;
	}
	LLVMDisposeValueMetadataEntries(entries);
	return found;
}

bool
metadata_fragment(struct ir *ir, LLVMMetadataRef expression, uint64_t *offset)
{
	static const char operation[] = "DW_OP_LLVM_fragment, ";

	if (expression == NULL)
		return false;

	char *text = LLVMPrintValueToString(
	    LLVMMetadataAsValue(ir->context, expression));
	const char *found = strstr(text, operation);

	if (found != NULL)
		*offset = strtoull(found + strlen(operation), NULL, 10) / 8;
	LLVMDisposeMessage(text);
	return found != NULL;
}

static void
collect(struct collector *c, enum binding_kind kind, LLVMMetadataRef variable,
    LLVMMetadataRef expression, LLVMValueRef value)
{
	struct binding binding = {kind, variable, c->function, value, c->before,
	    c->location, kind == BINDING_ADDRESS};

	if (kind != BINDING_SLOT && expression == c->dereference)
		binding.kind =
		    kind == BINDING_VALUE ? BINDING_ADDRESS : BINDING_INDIRECT;
	else if (expression != c->identity)
		binding.kind = BINDING_OTHER;
	g_array_append_val(c->bindings, binding);
}

#if LLVM_VERSION_MAJOR >= 22

static void
collect_at(struct collector *c, LLVMValueRef instruction)
{
	static const enum binding_kind kinds[] = {
	    [LLVMDbgRecordDeclare] = BINDING_ADDRESS,
	    [LLVMDbgRecordValue] = BINDING_VALUE,
	    [LLVMDbgRecordAssign] = BINDING_SLOT};

	for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction);
	    record != NULL; record = LLVMGetNextDbgRecord(record)) {
		LLVMDbgRecordKind kind = LLVMDbgRecordGetKind(record);

		if (kind == LLVMDbgRecordLabel)
			continue;

		LLVMMetadataRef expression =
		    LLVMDbgVariableRecordGetExpression(record);

		c->before = instruction;
		c->location = LLVMDbgRecordGetDebugLoc(record);
		/* Other expressions may have no operand to ask for. */
		collect(c, kinds[kind],
		    LLVMDbgVariableRecordGetVariable(record), expression,
		    expression == c->identity || expression == c->dereference ?
			LLVMDbgVariableRecordGetValue(record, 0) :
			NULL);
	}
}

#else

static void
collect_at(struct collector *c, LLVMValueRef call)
{
	if (call == c->before)
		c->before = NULL;
	if (LLVMIsADbgVariableIntrinsic(call) == NULL)
		return;

	LLVMValueRef location = LLVMGetOperand(call, 0), value = NULL;
	enum binding_kind kind = BINDING_VALUE;

	if (LLVMIsADbgDeclareInst(call) != NULL)
		kind = BINDING_ADDRESS;
	else if (strcmp(ir_callee_name(call), "llvm.dbg.assign") == 0)
		kind = BINDING_SLOT;
	if (LLVMIsAValueAsMetadata(location) != NULL)
		LLVMGetMDNodeOperands(location, &value);
	c->location = LLVMInstructionGetDebugLoc(call);
	if (c->before == NULL)
		for (c->before = call; LLVMIsADbgInfoIntrinsic(c->before);)
			c->before = LLVMGetNextInstruction(c->before);
	collect(c, kind, unwrap(LLVMGetOperand(call, 1)),
	    unwrap(LLVMGetOperand(call, 2)), value);
}

#endif

static void
collect_all(struct collector *c)
{
	FOR_FUNCTIONS (function, c->ir->module) {
		c->function = function;
		FOR_BLOCKS (block, function)
			FOR_INSTRUCTIONS (instruction, block)
				collect_at(c, instruction);
	}
}

/* Before LLVM 22 a record is opaque, but it can be made a call. */
static void
collect_from_calls(struct collector *c)
{
	LLVMModuleRef module = c->ir->module;
	LLVMValueRef last = LLVMGetLastFunction(module);

	FOR_FUNCTIONS (function, module)
		debug_records_to_calls(function);
	collect_all(c);
	FOR_FUNCTIONS (function, module)
		debug_calls_to_records(function);
	/* The conversion declared the intrinsics. */
	while (LLVMGetLastFunction(module) != last)
		LLVMDeleteFunction(LLVMGetLastFunction(module));
}

GArray *
metadata_all_bindings(struct ir *ir)
{
	LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ir->module);
	uint64_t dereference = DW_OP_DEREF;
	struct collector c = {
	    .ir = ir,
	    .bindings = g_array_new(false, false, sizeof(struct binding)),
	    .identity = LLVMDIBuilderCreateExpression(builder, NULL, 0),
	    .dereference =
		LLVMDIBuilderCreateExpression(builder, &dereference, 1),
	};

	LLVMDisposeDIBuilder(builder);
	if (LLVM_VERSION_MAJOR < 22 && LLVMIsNewDbgInfoFormat(ir->module))
		collect_from_calls(&c);
	else
		collect_all(&c);
	return c.bindings;
}

GArray *
metadata_bindings(struct ir *ir)
{
	GArray *bindings = metadata_all_bindings(ir);
	struct binding *all = (struct binding *)bindings->data;
	unsigned kept = 0;

	for (unsigned i = 0; i < bindings->len; i++)
		if (all[i].kind <= BINDING_SLOT)
			all[kept++] = all[i];
	return g_array_set_size(bindings, kept);
}
