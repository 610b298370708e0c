/* LLVM's own printer would number the whole module for each instruction. */
#include <string.h>

#include "ir/printer.h"

struct printer {
	GString *text;
	GHashTable *numbers;
};

static bool
has_result(LLVMValueRef value)
{
	return LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMVoidTypeKind;
}

static void
number_if_unnamed(GHashTable *numbers, LLVMValueRef value)
{
	if (*ir_name(value) == '\0' && has_result(value))
		g_hash_table_insert(numbers, value,
		    GUINT_TO_POINTER(g_hash_table_size(numbers)));
}

GHashTable *
printer_number_values(const struct ir *ir, LLVMValueRef function)
{
	GHashTable *numbers = g_hash_table_new(NULL, NULL);

	for (LLVMValueRef argument = LLVMGetFirstParam(function);
	    argument != NULL; argument = LLVMGetNextParam(argument))
		number_if_unnamed(numbers, argument);
	FOR_BLOCKS (block, function) {
		number_if_unnamed(numbers, LLVMBasicBlockAsValue(block));
		FOR_INSTRUCTIONS (instruction, block)
			if (!ir_is_own(ir, instruction))
				number_if_unnamed(numbers, instruction);
	}
	return numbers;
}

char *
printer_block_label(LLVMBasicBlockRef block, GHashTable *numbers)
{
	return g_strdup_printf("%%%u",
	    GPOINTER_TO_UINT(
		g_hash_table_lookup(numbers, LLVMBasicBlockAsValue(block))));
}

static void
print_word(struct printer *printer, const char *word)
{
	g_string_append_printf(printer->text, " %s", word);
}

/* A named structure prints as its whole definition. */
static void
print_type(struct printer *printer, LLVMTypeRef type)
{
	char *name = LLVMPrintTypeToString(type);
	char *definition = strstr(name, " = type ");

	if (definition != NULL)
		*definition = '\0';
	print_word(printer, name);
	LLVMDisposeMessage(name);
}

static void
print_constant(struct printer *printer, LLVMValueRef constant)
{
	char *type = LLVMPrintTypeToString(LLVMTypeOf(constant));
	char *typed = LLVMPrintValueToString(constant);

	print_word(printer,
	    g_str_has_prefix(typed, type) ? typed + strlen(type) + 1 : typed);
	LLVMDisposeMessage(typed);
	LLVMDisposeMessage(type);
}

static void
print_value(struct printer *printer, LLVMValueRef value)
{
	const char *name = ir_name(value);
	void *number;

	if (LLVMIsAGlobalValue(value))
		g_string_append_printf(printer->text, " @%s", name);
	else if (LLVMIsAConstant(value))
		print_constant(printer, value);
	else if (LLVMIsAInlineAsm(value))
		print_word(printer, "asm");
	else if (g_hash_table_lookup_extended(
		     printer->numbers, value, NULL, &number))
		g_string_append_printf(
		    printer->text, " %%%u", GPOINTER_TO_UINT(number));
	else
		g_string_append_printf(
		    printer->text, " %%%s", *name != '\0' ? name : "_");
}

/* The predicate of a comparison, or the operation of an atomicrmw. */
static const char *
variant_of(LLVMValueRef instruction)
{
	static const char *const integer[] = {
	    "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
	static const char *const real[] = {"false", "oeq", "ogt", "oge", "olt",
	    "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
	    "une", "true"};
	static const char *const atomic[] = {"xchg", "add", "sub", "and",
	    "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub",
	    "fmax", "fmin", "uinc_wrap", "udec_wrap"};

	if (LLVMIsAICmpInst(instruction))
		return integer[LLVMGetICmpPredicate(instruction) - LLVMIntEQ];
	if (LLVMIsAFCmpInst(instruction))
		return real[LLVMGetFCmpPredicate(instruction)];
	if (LLVMIsAAtomicRMWInst(instruction) &&
	    LLVMGetAtomicRMWBinOp(instruction) < G_N_ELEMENTS(atomic))
		return atomic[LLVMGetAtomicRMWBinOp(instruction)];
	return NULL;
}

/* The type that comes before the operands, if any does. */
static LLVMTypeRef
leading_type(LLVMValueRef instruction)
{
	if (LLVMIsAGetElementPtrInst(instruction))
		return LLVMGetGEPSourceElementType(instruction);
	if (LLVMIsAAllocaInst(instruction))
		return LLVMGetAllocatedType(instruction);
	if (LLVMIsALoadInst(instruction) || LLVMIsAPHINode(instruction) ||
	    LLVMIsALandingPadInst(instruction) || ir_is_call(instruction))
		return LLVMTypeOf(instruction);
	if (LLVMIsAReturnInst(instruction) &&
	    LLVMGetNumOperands(instruction) == 0)
		return LLVMTypeOf(instruction);
	return NULL;
}

static void
print_operands(struct printer *printer, LLVMValueRef instruction,
    const GPtrArray *operands)
{
	bool share_type =
	    LLVMIsABinaryOperator(instruction) || LLVMIsACmpInst(instruction);

	for (unsigned i = 0; i < operands->len; i++) {
		if (i > 0)
			g_string_append_c(printer->text, ',');
		if (i == 0 || !share_type)
			print_type(printer, LLVMTypeOf(operands->pdata[i]));
		print_value(printer, operands->pdata[i]);
	}
}

static void
print_call(
    struct printer *printer, LLVMValueRef call, const GPtrArray *arguments)
{
	print_value(printer, LLVMGetCalledValue(call));
	size_t start = printer->text->len;

	print_operands(printer, call, arguments);
	g_string_overwrite(printer->text, start, "(");
	g_string_append_c(printer->text, ')');
}

static void
print_indices(struct printer *printer, LLVMValueRef instruction)
{
	for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++)
		g_string_append_printf(
		    printer->text, ", %u", LLVMGetIndices(instruction)[i]);
}

char *
printer_instruction_text(
    LLVMValueRef instruction, const GPtrArray *operands, GHashTable *numbers)
{
	struct printer printer = {g_string_new(""), numbers};
	LLVMTypeRef type = leading_type(instruction);

	if (has_result(instruction)) {
		print_value(&printer, instruction);
		print_word(&printer, "=");
	}
	print_word(&printer, printer_opcode_of(instruction));
	if (variant_of(instruction) != NULL)
		print_word(&printer, variant_of(instruction));
	if (type != NULL)
		print_type(&printer, type);
	if (ir_is_call(instruction)) {
		print_call(&printer, instruction, operands);
	} else {
		if (type != NULL && operands->len > 0)
			g_string_append_c(printer.text, ',');
		print_operands(&printer, instruction, operands);
	}
	if (LLVMIsACastInst(instruction)) {
		print_word(&printer, "to");
		print_type(&printer, LLVMTypeOf(instruction));
	} else if (LLVMIsAExtractValueInst(instruction) ||
	    LLVMIsAInsertValueInst(instruction)) {
		print_indices(&printer, instruction);
	}
	return g_string_free(g_string_erase(printer.text, 0, 1), false);
}

const char *
printer_opcode_name(LLVMOpcode opcode)
{
	static const char *const names[] = {
	    [LLVMRet] = "ret",
	    [LLVMBr] = "br",
	    [LLVMSwitch] = "switch",
	    [LLVMIndirectBr] = "indirectbr",
	    [LLVMInvoke] = "invoke",
	    [LLVMUnreachable] = "unreachable",
	    [LLVMCallBr] = "callbr",
	    [LLVMFNeg] = "fneg",
	    [LLVMAdd] = "add",
	    [LLVMFAdd] = "fadd",
	    [LLVMSub] = "sub",
	    [LLVMFSub] = "fsub",
	    [LLVMMul] = "mul",
	    [LLVMFMul] = "fmul",
	    [LLVMUDiv] = "udiv",
	    [LLVMSDiv] = "sdiv",
	    [LLVMFDiv] = "fdiv",
	    [LLVMURem] = "urem",
	    [LLVMSRem] = "srem",
	    [LLVMFRem] = "frem",
	    [LLVMShl] = "shl",
	    [LLVMLShr] = "lshr",
	    [LLVMAShr] = "ashr",
	    [LLVMAnd] = "and",
	    [LLVMOr] = "or",
	    [LLVMXor] = "xor",
	    [LLVMAlloca] = "alloca",
	    [LLVMLoad] = "load",
	    [LLVMStore] = "store",
	    [LLVMGetElementPtr] = "getelementptr",
	    [LLVMTrunc] = "trunc",
	    [LLVMZExt] = "zext",
	    [LLVMSExt] = "sext",
	    [LLVMFPToUI] = "fptoui",
	    [LLVMFPToSI] = "fptosi",
	    [LLVMUIToFP] = "uitofp",
	    [LLVMSIToFP] = "sitofp",
	    [LLVMFPTrunc] = "fptrunc",
	    [LLVMFPExt] = "fpext",
	    [LLVMPtrToInt] = "ptrtoint",
	    [LLVMIntToPtr] = "inttoptr",
	    [LLVMBitCast] = "bitcast",
	    [LLVMAddrSpaceCast] = "addrspacecast",
	    [LLVMICmp] = "icmp",
	    [LLVMFCmp] = "fcmp",
	    [LLVMPHI] = "phi",
	    [LLVMCall] = "call",
	    [LLVMSelect] = "select",
	    [LLVMVAArg] = "va_arg",
	    [LLVMExtractElement] = "extractelement",
	    [LLVMInsertElement] = "insertelement",
	    [LLVMShuffleVector] = "shufflevector",
	    [LLVMExtractValue] = "extractvalue",
	    [LLVMInsertValue] = "insertvalue",
	    [LLVMFreeze] = "freeze",
	    [LLVMFence] = "fence",
	    [LLVMAtomicCmpXchg] = "cmpxchg",
	    [LLVMAtomicRMW] = "atomicrmw",
	    [LLVMResume] = "resume",
	    [LLVMLandingPad] = "landingpad",
	};

	return opcode < G_N_ELEMENTS(names) && names[opcode] != NULL ?
	    names[opcode] :
	    "";
}

const char *
printer_opcode_of(LLVMValueRef instruction)
{
	return printer_opcode_name(LLVMGetInstructionOpcode(instruction));
}
