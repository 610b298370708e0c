#include "record/dataflow/bounds.h"

/* What lies between a member array and the access, as the search goes back. */
struct reach {
	int64_t offset;
	bool varies;
	bool has_decayed; /* An array was turned into a pointer to its start. */
};

static uint64_t
size_of(const struct ir *ir, LLVMTypeRef type)
{
	return LLVMTypeIsSized(type) ? LLVMABISizeOfType(ir->layout, type) : 0;
}

static bool
is_array(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
	    LLVMGetArrayLength2(type) > 1;
}

/*
 * A last member may be longer than it was declared. In a packed structure,
 * clang writes the padding after it as bytes.
 */
static bool
is_inner_array(const struct ir *ir, LLVMTypeRef structure, unsigned member)
{
	unsigned count = LLVMCountStructElementTypes(structure);

	if (member + 1 >= count ||
	    !is_array(LLVMStructGetTypeAtIndex(structure, member)))
		return false;
	LLVMTypeRef next = LLVMStructGetTypeAtIndex(structure, member + 1);

	if (LLVMGetTypeKind(next) == LLVMArrayTypeKind)
		next = LLVMGetElementType(next);
	return member + 2 < count || !LLVMIsPackedStruct(structure) ||
	    next != ir->i8;
}

static bool
is_within(const struct pointer_use *use, struct reach reach, uint64_t size)
{
	return !reach.varies && use->size != NULL &&
	    LLVMIsAConstantInt(use->size) && (uint64_t)reach.offset <= size &&
	    LLVMConstIntGetZExtValue(use->size) <= size - reach.offset;
}

/* Programs clear or copy all the members from one on in a single call. */
static bool
is_rest_of_structure(const struct ir *ir, const struct pointer_use *use,
    LLVMTypeRef structure, unsigned member)
{
	return member != 0 && use->size != NULL &&
	    LLVMIsAConstantInt(use->size) &&
	    LLVMConstIntGetZExtValue(use->size) ==
	    size_of(ir, structure) -
		LLVMOffsetOfElement(ir->layout, structure, member);
}

/* The optimiser merges the stores to neighbouring members into one range. */
static bool
may_span_members(const struct traced_function *traced,
    const struct pointer_use *use, struct reach reach)
{
	if (!use->is_range && use->size != NULL)
		return !reach.varies && !reach.has_decayed;
	return !use->is_string &&
	    !(reach.has_decayed &&
		ir_has_attribute(traced->function, "optnone"));
}

/* The address that the first `count` indices of a getelementptr lead to. */
static LLVMValueRef
partial_address(struct ir *ir, const struct pointer_use *use,
    LLVMValueRef address, unsigned count)
{
	if ((int)count + 1 == LLVMGetNumOperands(address))
		return address;
	g_autofree LLVMValueRef *indices = g_new(LLVMValueRef, count);

	for (unsigned i = 0; i < count; i++)
		indices[i] = LLVMGetOperand(address, i + 1);
	ir_before(ir, use->before);
	return ir_own(ir,
	    LLVMBuildGEP2(ir->builder, LLVMGetGEPSourceElementType(address),
		LLVMGetOperand(address, 0), indices, count, ""));
}

/* The type that index `n` of a getelementptr is applied to. */
static LLVMTypeRef
indexed_type(const struct ir *ir, LLVMValueRef address, unsigned n)
{
	LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
	int64_t offset = 0;

	for (unsigned i = 1; i < n; i++)
		element_step(ir, address, i, &type, &offset);
	return type;
}

static struct bound
member_at_index(struct traced_function *traced, const struct pointer_use *use,
    LLVMValueRef address, unsigned n, struct reach reach)
{
	struct ir *ir = traced->ir;
	LLVMTypeRef structure = indexed_type(ir, address, n);

	if (n == 1 || LLVMGetTypeKind(structure) != LLVMStructTypeKind)
		return (struct bound){0};
	unsigned member = LLVMConstIntGetZExtValue(LLVMGetOperand(address, n));
	uint64_t size =
	    size_of(ir, LLVMStructGetTypeAtIndex(structure, member));

	if (!is_inner_array(ir, structure, member) ||
	    is_within(use, reach, size) ||
	    may_span_members(traced, use, reach) ||
	    is_rest_of_structure(ir, use, structure, member))
		return (struct bound){0};
	return (struct bound){
	    partial_address(ir, use, address, n), size, MT_MEMBER_BOUND};
}

/* The innermost member array that the address arithmetic goes through. */
static struct bound
declared_member(struct traced_function *traced, const struct pointer_use *use)
{
	struct reach reach = {0};

	for (LLVMValueRef address = use->pointer; is_element_address(address);
	    address = LLVMGetOperand(address, 0)) {
		for (unsigned n = LLVMGetNumOperands(address) - 1; n > 0; n--) {
			/* A constant address has lost its last step. */
			reach.has_decayed |= LLVMIsConstant(address);
			struct bound bound =
			    member_at_index(traced, use, address, n, reach);
			LLVMTypeRef type = indexed_type(traced->ir, address, n);

			if (bound.start != NULL)
				return bound;
			reach.has_decayed |= n > 1 && is_array(type);
			reach.varies |= !element_step(
			    traced->ir, address, n, &type, &reach.offset);
			/* This is how a member leads back to its structure. */
			if (reach.offset < 0 && !reach.has_decayed)
				return (struct bound){0};
		}
	}
	return (struct bound){0};
}

/* NULL unless the variable's whole extent is certain. */
static LLVMTypeRef
type_of_symbol(LLVMValueRef value)
{
	if (value != NULL && ir_is_fixed_alloca(value))
		return LLVMConstIntGetZExtValue(LLVMGetOperand(value, 0)) == 1 ?
		    LLVMGetAllocatedType(value) :
		    NULL;
	if (value == NULL || !LLVMIsAGlobalVariable(value) ||
	    LLVMIsThreadLocal(value) || LLVMGetSection(value) != NULL)
		return NULL;
	LLVMTypeRef type = LLVMGlobalGetValueType(value);

	switch (LLVMGetLinkage(value)) {
	case LLVMWeakAnyLinkage:
	case LLVMExternalWeakLinkage:
	case LLVMCommonLinkage:
		return NULL;
	default:
		return !LLVMIsDeclaration(value) || is_array(type) ? type :
								     NULL;
	}
}

/* The size of the inner array that starts at `offset` in a type, or 0. */
static uint64_t
array_at(const struct ir *ir, LLVMTypeRef type, uint64_t offset)
{
	while (offset < size_of(ir, type)) {
		if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
			type = LLVMGetElementType(type);
			offset %= size_of(ir, type);
			continue;
		}
		/* A union has the type of just one of its members. */
		if (LLVMGetTypeKind(type) != LLVMStructTypeKind ||
		    LLVMGetStructName(type) == NULL ||
		    g_str_has_prefix(LLVMGetStructName(type), "union."))
			break;
		unsigned member = LLVMElementAtOffset(ir->layout, type, offset);
		bool is_inner = is_inner_array(ir, type, member);

		offset -= LLVMOffsetOfElement(ir->layout, type, member);
		type = LLVMStructGetTypeAtIndex(type, member);
		if (is_inner && offset == 0)
			return size_of(ir, type);
	}
	return 0;
}

/* Offsets into a variable need not name members, but its type has them. */
static struct bound
member_of_symbol(const struct ir *ir, const struct pointer_use *use)
{
	LLVMTypeRef type = type_of_symbol(use->base->value);

	if (type == NULL || !use->is_string || use->base->varies)
		return (struct bound){0};
	uint64_t size = array_at(ir, type, use->base->offset);

	return (struct bound){
	    size != 0 ? use->pointer : NULL, size, MT_MEMBER_BOUND};
}

/*
 * Bounds an access to an element of an array that is a member of a structure,
 * where the optimiser has hidden which member it is.
 */
static struct bound
hidden_member(struct base_finder *finder, const struct pointer_use *use)
{
	const struct ir *ir = finder->traced->ir;
	LLVMValueRef address = use->pointer;

	if (use->size == NULL || use->is_range ||
	    !LLVMIsAGetElementPtrInst(address) ||
	    LLVMGetNumOperands(address) < 3 ||
	    !LLVMIsNull(LLVMGetOperand(address, 1)) ||
	    LLVMIsConstant(LLVMGetOperand(address, 2)) ||
	    !is_array(LLVMGetGEPSourceElementType(address)))
		return (struct bound){0};
	struct bound bound = {LLVMGetOperand(address, 0),
	    size_of(ir, LLVMGetGEPSourceElementType(address)), MT_MEMBER_BOUND};
	struct pointer_base base = base_find(finder, bound.start);
	LLVMTypeRef type = type_of_symbol(base.value);

	if (type != NULL)
		return !base.varies &&
			array_at(ir, type, base.offset) == bound.size ?
		    bound :
		    (struct bound){0};
	bound.provenance = MT_UNSURE_BOUND;
	return use->has_type ? bound : (struct bound){0};
}

/* The call that gives the variable's address must come before the access. */
static LLVMTypeRef
type_of_thread_local(const struct pointer_use *use)
{
	LLVMValueRef call = use->base->value, pointer = use->pointer;

	while (is_element_address(pointer))
		pointer = LLVMGetOperand(pointer, 0);
	if (pointer != call || !LLVMIsAIntrinsicInst(call) ||
	    !g_str_has_prefix(ir_callee_name(call), "llvm.threadlocal.address"))
		return NULL;
	LLVMValueRef global = LLVMIsAGlobalVariable(LLVMGetOperand(call, 0));

	return global != NULL && is_array(LLVMGlobalGetValueType(global)) ?
	    LLVMGlobalGetValueType(global) :
	    NULL;
}

static struct bound
whole_symbol(const struct ir *ir, const struct pointer_use *use)
{
	const struct pointer_base *base = use->base;
	LLVMTypeRef type = type_of_symbol(base->value);

	if (type == NULL && base->value != NULL)
		type = type_of_thread_local(use);
	uint64_t size = type != NULL ? size_of(ir, type) : 0;

	if (size == 0 ||
	    is_within(
		use, (struct reach){base->offset, base->varies, false}, size))
		return (struct bound){0};
	/* Literals are passed to most calls, and seldom overrun by them. */
	if (use->size == NULL && LLVMIsAGlobalVariable(base->value) &&
	    LLVMGetLinkage(base->value) == LLVMPrivateLinkage)
		return (struct bound){0};
	return (struct bound){base->value, size, 0};
}

struct bound
bound_find(struct base_finder *finder, struct traced_function *traced,
    const struct pointer_use *use)
{
	struct bound bound = declared_member(traced, use);

	if (bound.start == NULL)
		bound = member_of_symbol(traced->ir, use);
	if (bound.start == NULL)
		bound = hidden_member(finder, use);
	return bound.start != NULL ? bound : whole_symbol(traced->ir, use);
}
