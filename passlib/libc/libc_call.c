#include "libc/libc_call.h"

#include <string.h>

static bool
has_type(LLVMValueRef value, char letter)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	if (letter == 'p')
		return LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
		    LLVMGetPointerAddressSpace(type) == 0;
	return letter == '?' || LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

static bool
has_signature(LLVMValueRef call, const char *signature)
{
	const char *arguments = signature + 2;

	for (unsigned i = 0; arguments[i] != '\0'; i++)
		if (i == LLVMGetNumArgOperands(call) ||
		    !has_type(LLVMGetOperand(call, i), arguments[i]))
			return false;
	return has_type(call, signature[0]);
}

const struct libc_function *
libc_row_of(LLVMValueRef instruction)
{
	const struct libc_function *row =
	    libc_find(ir_callee_name(instruction));

	if (row == NULL || row->signature == NULL ||
	    !has_signature(instruction, row->signature))
		return NULL;
	return row;
}

bool
libc_is_replaced(LLVMValueRef call)
{
	LLVMValueRef callee = LLVMGetCalledValue(call);

	return !LLVMIsDeclaration(callee) &&
	    LLVMGetLinkage(callee) != LLVMAvailableExternallyLinkage;
}

unsigned
libc_effects_of(LLVMValueRef instruction)
{
	return libc_effects(ir_callee_name(instruction));
}

LLVMValueRef
libc_argument(LLVMValueRef call, int number)
{
	if (number == LIBC_RESULT)
		return call;
	return number == 0 ? NULL : LLVMGetOperand(call, number - 1);
}

const char *
constant_text(LLVMValueRef pointer)
{
	size_t length;

	if (!LLVMIsAGlobalVariable(pointer) || !LLVMIsGlobalConstant(pointer) ||
	    LLVMIsDeclaration(pointer))
		return NULL;
	LLVMValueRef data =
	    LLVMIsAConstantDataArray(LLVMGetInitializer(pointer));

	if (data == NULL || !LLVMIsConstantString(data))
		return NULL;
	const char *text = LLVMGetAsString(data, &length);

	return memchr(text, '\0', length) != NULL ? text : NULL;
}
