/*
 * LLVM's pointers have no types, so they are inferred. Debug variables and
 * signatures say what some point to. Address arithmetic, loads of pointer
 * fields, phis and selects carry that forward. Typed GEPs and TBAA tags name
 * a record outright, and overrule an inference that has no room for it.
 */
#include "debuginfo/pointees.h"
#include "debuginfo/metadata.h"

enum { TBAA_BASE, TBAA_ACCESS, TBAA_OFFSET };

struct pointee {
	struct shape_location location;
	/*
	 * The least step of the indexes that were taken as 0, or 0 if none was.
	 * That is sound only for steps from one element of an array to another.
	 */
	uint64_t index_step;
	/* It moves in steps of the whole shape, so it is in an array. */
	bool is_in_series;
	/* It left the shape, and is taken to be in the next one. */
	bool is_out_of_bounds;
};

struct pointers {
	struct ir *ir;
	struct shapes *shapes;
	const struct pointer_variables *declared;
	GHashTable *inferred; /* Instructions to struct pointee. */
	unsigned tbaa_kind;
};

static const struct pointee unknown;

static struct pointee pointee_of(
    struct pointers *, LLVMValueRef value, LLVMValueRef user);

struct pointers *
pointers_new(struct ir *ir, struct shapes *shapes,
    const struct pointer_variables *declared)
{
	struct pointers *pointers = g_new(struct pointers, 1);

	*pointers = (struct pointers){ir, shapes, declared,
	    g_hash_table_new_full(NULL, NULL, NULL, g_free),
	    ir_metadata_kind(ir, "tbaa")};
	return pointers;
}

void
pointers_free(struct pointers *pointers)
{
	g_hash_table_unref(pointers->inferred);
	g_free(pointers);
}

static struct pointee
start_of(const struct shape *shape)
{
	return (struct pointee){.location.shape = shape};
}

/*
 * Combines an inference with what a declaration or a tag states. The inference
 * is kept if the two agree, because it also knows the enclosing shapes.
 */
static struct pointee
reconcile(struct pointee inferred, struct shape_location fact)
{
	if (fact.shape == NULL)
		return inferred;
	if (!location_encloses(inferred.location, fact))
		return (struct pointee){.location = fact};
	if (fact.shape == inferred.location.shape)
		inferred.index_step = 0;
	inferred.is_out_of_bounds = false;
	return inferred;
}

/* The innermost shape at a location. */
static struct shape_location
leaf_of(struct shape_location location)
{
	while (location_descend(&location))
		continue;
	return location;
}

/* Whether it is in an array, where a move of `step` bytes keeps its field. */
static bool
may_be_indexed(struct shape_location location, uint64_t step)
{
	do {
		const struct shape *shape = location.shape;

		if (shape->kind == SHAPE_ARRAY &&
		    (shape->type.element == NULL ||
			step % MAX(shape->type.stride, 1) == 0))
			return true;
	} while (location_descend(&location));
	return false;
}

static void
add_index(struct pointee *pointee, uint64_t step)
{
	if (step != 0 &&
	    (pointee->index_step == 0 || step < pointee->index_step))
		pointee->index_step = step;
}

static void
advance(struct pointee *pointee, uint64_t bytes)
{
	struct shape_location *location = &pointee->location;
	const struct shape *shape = location->shape;

	if (shape->kind == SHAPE_ARRAY) {
		pointee->is_in_series = true;
		location->shape = shape = shape->target;
		location->offset %= shape->type.size;
	}

	int64_t size = (int64_t)shape->type.size;
	int64_t offset = (int64_t)(location->offset + bytes);

	if (offset >= 0 && (offset < size || shape->is_open)) {
		location->offset = offset;
	} else if (size > 0 && !shape->is_open) {
		location->offset = (offset % size + size) % size;
		pointee->is_out_of_bounds = true;
	} else {
		*pointee = unknown;
	}
}

/* Applies an index into elements of `type`. */
static void
step(struct pointers *pointers, struct pointee *pointee, LLVMTypeRef type,
    LLVMValueRef index)
{
	if (LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind)
		*pointee = unknown;
	if (pointee->location.shape == NULL)
		return;

	uint64_t stride = LLVMABISizeOfType(pointers->ir->layout, type);
	const struct type *whole = &pointee->location.shape->type;
	uint64_t period = whole->stride != 0 ? whole->stride : whole->size;

	if (LLVMIsAConstantInt(index) == NULL ?
		period != 0 && stride % period == 0 :
		stride == period && LLVMGetTypeKind(type) == LLVMStructTypeKind)
		pointee->is_in_series |=
		    !LLVMIsAConstant(index) || !LLVMIsNull(index);
	else if (LLVMIsAConstantInt(index) != NULL &&
	    LLVMGetIntTypeWidth(LLVMTypeOf(index)) <= 64)
		advance(pointee, stride * LLVMConstIntGetSExtValue(index));
	else
		add_index(pointee, stride);
}

/* Makes the pointee agree with an LLVM type that a GEP takes it for. */
static void
assume_type(
    struct pointers *pointers, struct pointee *pointee, LLVMTypeRef type)
{
	*pointee = reconcile(*pointee,
	    (struct shape_location){
		shapes_by_structure(pointers->shapes, type), 0});
}

static struct pointee
follow_gep(struct pointers *pointers, LLVMValueRef gep)
{
	struct pointee pointee =
	    pointee_of(pointers, LLVMGetOperand(gep, 0), gep);
	LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
	int count = LLVMGetNumOperands(gep);

	assume_type(pointers, &pointee, type);
	if (count > 1)
		step(pointers, &pointee, type, LLVMGetOperand(gep, 1));
	for (int n = 2; n < count; n++) {
		LLVMValueRef index = LLVMGetOperand(gep, n);

		if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
			type = LLVMGetElementType(type);
			assume_type(pointers, &pointee, type);
			step(pointers, &pointee, type, index);
			continue;
		}
		if (LLVMIsAConstantInt(index) == NULL)
			return unknown;

		unsigned field = LLVMConstIntGetZExtValue(index);

		assume_type(pointers, &pointee, type);
		if (pointee.location.shape != NULL)
			advance(&pointee,
			    LLVMOffsetOfElement(
				pointers->ir->layout, type, field));
		type = LLVMStructGetTypeAtIndex(type, field);
	}
	return pointee;
}

/* Whether a phi is a pointer that a loop advances. */
static bool
steps_itself(LLVMValueRef phi)
{
	for (unsigned i = 0; i < MIN(LLVMCountIncoming(phi), 4); i++) {
		LLVMValueRef next = LLVMGetIncomingValue(phi, i);

		if (LLVMIsAGetElementPtrInst(next) &&
		    LLVMGetOperand(next, 0) == phi)
			return true;
	}
	return false;
}

static struct pointee
pointee_of(struct pointers *pointers, LLVMValueRef value, LLVMValueRef user)
{
	const struct pointee *inferred =
	    g_hash_table_lookup(pointers->inferred, value);

	if (LLVMIsAConstantExpr(value) != NULL &&
	    LLVMGetConstOpcode(value) == LLVMGetElementPtr)
		return follow_gep(pointers, value);
	struct pointee pointee = reconcile(
	    inferred != NULL ? *inferred : unknown,
	    (struct shape_location){
		pointer_variables_shape(pointers->declared, value, user), 0});

	pointee.is_in_series |= LLVMIsAPHINode(value) && steps_itself(value);
	return pointee;
}

/* The type that a load or a store moves; NULL for any other instruction. */
static LLVMTypeRef
moved_type(LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction) != NULL)
		return LLVMTypeOf(instruction);
	if (LLVMIsAStoreInst(instruction) != NULL)
		return LLVMTypeOf(LLVMGetOperand(instruction, 0));
	return NULL;
}

static struct shape_location
tagged_location(struct pointers *pointers, LLVMValueRef instruction)
{
	struct ir *ir = pointers->ir;
	LLVMValueRef wrapped =
	    LLVMGetMetadata(instruction, pointers->tbaa_kind);
	struct shape_location location = {0};

	if (wrapped == NULL || moved_type(instruction) == NULL)
		return location;

	LLVMMetadataRef tag = LLVMValueAsMetadata(wrapped);
	LLVMMetadataRef base = metadata_operand(ir, tag, TBAA_BASE);

	if (base != metadata_operand(ir, tag, TBAA_ACCESS) &&
	    metadata_number(ir, tag, TBAA_OFFSET, &location.offset))
		location.shape = shapes_tagged(pointers->shapes, base);
	return location;
}

struct shape_location
pointers_access(
    struct pointers *pointers, LLVMValueRef instruction, LLVMValueRef pointer)
{
	struct pointee pointee =
	    reconcile(pointee_of(pointers, pointer, instruction),
		tagged_location(pointers, instruction));

	if (pointee.location.shape == NULL)
		return unknown.location;

	struct shape_location leaf = leaf_of(pointee.location);
	LLVMTypeRef moved = moved_type(instruction);
	bool fits_leaf = leaf.offset == 0 && moved != NULL &&
	    LLVMGetTypeKind(moved) != LLVMScalableVectorTypeKind &&
	    LLVMABISizeOfType(pointers->ir->layout, moved) ==
		leaf.shape->type.size;

	if ((pointee.index_step != 0 &&
		!may_be_indexed(pointee.location, pointee.index_step)) ||
	    (pointee.is_out_of_bounds && !(fits_leaf && pointee.is_in_series)))
		return unknown.location;
	return pointee.location;
}

static struct pointee
target_of(const struct shape *shape)
{
	bool is_useful = shape != NULL && shape->kind == SHAPE_POINTER &&
	    shape->target != NULL && shape->target->kind != SHAPE_SCALAR;

	return is_useful ? start_of(shape->target) : unknown;
}

static struct pointee
follow_load(struct pointers *pointers, LLVMValueRef load)
{
	struct shape_location location =
	    pointers_access(pointers, load, LLVMGetOperand(load, 0));

	if (location.shape == NULL)
		return unknown;
	return target_of(leaf_of(location).shape);
}

static struct pointee
result_of(struct pointers *pointers, LLVMValueRef function)
{
	struct ir *ir = pointers->ir;

	return target_of(shapes_add(pointers->shapes,
	    metadata_operand(ir, metadata_signature(ir, function), 0)));
}

static struct pointee
follow_call(struct pointers *pointers, LLVMValueRef call)
{
	LLVMValueRef callee = LLVMGetCalledValue(call);

	if (g_str_has_prefix(ir_callee_name(call), "llvm.threadlocal.address"))
		return pointee_of(pointers, LLVMGetOperand(call, 0), call);
	return LLVMIsAFunction(callee) ? result_of(pointers, callee) : unknown;
}

/* Whether two locations are equal, or are the same part of one array's
 * elements. */
static bool
locations_agree(struct shape_location a, struct shape_location b)
{
	while (a.shape == b.shape && a.offset != b.offset) {
		struct shape_location was_a = a, was_b = b;

		if (!location_descend(&a) || !location_descend(&b))
			return false;
		if (was_a.shape->kind == SHAPE_RECORD &&
		    was_a.offset - a.offset != was_b.offset - b.offset)
			return false;
	}
	return a.shape == b.shape;
}

/* What the operands of a phi or a select, from `first` on, have in common. */
static struct pointee
follow_choice(struct pointers *pointers, LLVMValueRef choice, int first)
{
	struct pointee common = unknown;

	for (int n = first; n < LLVMGetNumOperands(choice); n++) {
		struct pointee other =
		    pointee_of(pointers, LLVMGetOperand(choice, n), choice);

		if (other.location.shape == NULL)
			continue;
		if (common.location.shape == NULL ||
		    location_encloses(common.location, other.location))
			common.location = other.location;
		else if (!location_encloses(other.location, common.location) &&
		    !locations_agree(common.location, other.location))
			return unknown;
		add_index(&common, other.index_step);
		common.is_out_of_bounds |=
		    other.is_out_of_bounds && LLVMIsASelectInst(choice);
	}
	return common;
}

static struct pointee
follow(struct pointers *pointers, LLVMValueRef instruction)
{
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMGetElementPtr:
		return follow_gep(pointers, instruction);
	case LLVMLoad:
		return follow_load(pointers, instruction);
	case LLVMCall:
	case LLVMInvoke:
		return follow_call(pointers, instruction);
	case LLVMPHI:
	case LLVMFreeze:
		return follow_choice(pointers, instruction, 0);
	case LLVMSelect:
		return follow_choice(pointers, instruction, 1);
	default:
		return unknown;
	}
}

/* What a use of a pointer says that it points to, or NULL. */
static const struct shape *
shape_by_use(struct pointers *pointers, LLVMValueRef value, LLVMValueRef user)
{
	struct shape_location place;

	if (LLVMIsAReturnInst(user))
		return result_of(pointers, IR_FUNCTION_OF(user)).location.shape;
	if (!LLVMIsAStoreInst(user) || LLVMGetOperand(user, 0) != value)
		return NULL;
	place = pointers_access(pointers, user, LLVMGetOperand(user, 1));
	if (place.shape == NULL)
		return NULL;
	return target_of(leaf_of(place).shape).location.shape;
}

const struct shape *
pointers_result(struct pointers *pointers, LLVMValueRef call)
{
	struct pointee pointee = pointee_of(pointers, call, call);
	const struct shape *shape = pointee.location.shape;

	if (shape != NULL)
		return pointee.location.offset == 0 ? shape : NULL;
	for (LLVMUseRef use = LLVMGetFirstUse(call);
	    use != NULL && shape == NULL; use = LLVMGetNextUse(use))
		shape = shape_by_use(pointers, call, LLVMGetUser(use));
	return shape;
}

static void
infer(struct pointers *pointers, LLVMValueRef instruction)
{
	if (LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMPointerTypeKind &&
	    LLVMIsAGetElementPtrInst(instruction) == NULL)
		return;

	struct pointee pointee = follow(pointers, instruction);

	if (pointee.location.shape == NULL)
		g_hash_table_remove(pointers->inferred, instruction);
	else
		g_hash_table_insert(pointers->inferred, instruction,
		    g_memdup2(&pointee, sizeof pointee));
}

/* The second sweep sees what comes round a loop, or from a later block. */
void
pointers_infer(struct pointers *pointers, LLVMValueRef function)
{
	for (int sweep = 0; sweep < 2; sweep++)
		FOR_BLOCKS (block, function)
			FOR_INSTRUCTIONS (instruction, block)
				infer(pointers, instruction);
}
