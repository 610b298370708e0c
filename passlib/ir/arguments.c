#include "ir/arguments.h"

unsigned
argument_count(LLVMValueRef call_or_function)
{
	if (LLVMIsAFunction(call_or_function))
		return LLVMCountParams(call_or_function);
	return LLVMGetNumArgOperands(call_or_function);
}

LLVMValueRef
argument_at(LLVMValueRef call_or_function, unsigned number)
{
	if (LLVMIsAFunction(call_or_function))
		return LLVMGetParam(call_or_function, number - 1);
	return LLVMGetOperand(call_or_function, number - 1);
}

LLVMAttributeRef
argument_attribute(
    LLVMValueRef call_or_function, unsigned number, const char *name)
{
	unsigned kind = ir_attribute_kind(name);

	if (LLVMIsAFunction(call_or_function))
		return LLVMGetEnumAttributeAtIndex(
		    call_or_function, number, kind);
	return LLVMGetCallSiteEnumAttribute(call_or_function, number, kind);
}

bool
argument_has_attribute(
    LLVMValueRef call_or_function, unsigned number, const char *name)
{
	return argument_attribute(call_or_function, number, name) != NULL;
}
