#include "libc/allocators.h"

#include "ir/function.h"

static LLVMAttributeRef
find_attribute(LLVMValueRef call, LLVMAttributeIndex index, const char *name)
{
	unsigned kind = ir_attribute_kind(name);
	LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
	LLVMAttributeRef found =
	    LLVMGetCallSiteEnumAttribute(call, index, kind);

	return found != NULL || callee == NULL ?
	    found :
	    LLVMGetEnumAttributeAtIndex(callee, index, kind);
}

static bool
is_integer(LLVMValueRef call, uint32_t index)
{
	return index < MIN(LLVMGetNumArgOperands(call), INT8_MAX) &&
	    LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, index))) ==
	    LLVMIntegerTypeKind;
}

/* The attribute packs the indexes of one or two factors. */
static struct allocator
by_alloc_size(LLVMValueRef call, LLVMAttributeRef attribute)
{
	uint64_t indexes = LLVMGetEnumAttributeValue(attribute);
	uint32_t size = indexes >> 32, count = (uint32_t)indexes;

	if (!is_integer(call, size))
		return (struct allocator){0};
	return (struct allocator){
	    .block = {MT_DECLARED, LIBC_RETURNS, .size = (int8_t)(size + 1),
		.count = is_integer(call, count) ? (int8_t)(count + 1) : 0}};
}

/*
 * A function that is declared `malloc` and takes just one size_t is taken to
 * allocate that much. The optimiser gives the same attribute to functions that
 * it has seen into, whose arguments may mean anything.
 */
static struct allocator
by_malloc_attribute(LLVMValueRef call, LLVMValueRef callee)
{
	int8_t size = 0;

	if (!LLVMIsDeclaration(callee) && !ir_has_attribute(callee, "optnone"))
		return (struct allocator){0};
	for (uint32_t i = 0; i < LLVMGetNumArgOperands(call); i++) {
		if (!is_integer(call, i) ||
		    LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(call, i))) !=
			64)
			continue;
		if (size != 0)
			return (struct allocator){0};
		size = (int8_t)(i + 1);
	}
	return (struct allocator){{size != 0 ? MT_DECLARED : MT_NO_FAMILY,
				      LIBC_RETURNS, .size = size},
	    .guesses_size = true};
}

static struct allocator
by_attributes(LLVMValueRef call)
{
	LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
	LLVMAttributeRef size =
	    find_attribute(call, LLVMAttributeFunctionIndex, "allocsize");

	if (callee != NULL && function_has_mark(callee, MARK_ALLOCATOR))
		return (struct allocator){0};
	if (size != NULL)
		return by_alloc_size(call, size);
	if (callee != NULL && LLVMGetIntrinsicID(callee) == 0 &&
	    find_attribute(call, LLVMAttributeReturnIndex, "noalias") != NULL)
		return by_malloc_attribute(call, callee);
	return (struct allocator){0};
}

struct allocator
allocator_of(LLVMValueRef call)
{
	if (!ir_is_call(call))
		return (struct allocator){0};
	const struct libc_function *row = libc_row_of(call);
	LLVMTypeRef type = LLVMTypeOf(call);

	if (row != NULL)
		return (struct allocator){.block = row->block};
	if (LLVMGetTypeKind(type) != LLVMPointerTypeKind ||
	    LLVMGetPointerAddressSpace(type) != 0)
		return (struct allocator){0};
	return by_attributes(call);
}

bool
function_is_allocator(LLVMValueRef function)
{
	const struct libc_function *row = libc_find(ir_name(function));

	return row != NULL && family_uses_malloc(row->block.family);
}
