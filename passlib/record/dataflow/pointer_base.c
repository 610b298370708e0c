#include "record/dataflow/pointer_base.h"

/* A search gives up after so many values, to keep compiling linear. */
#define SEARCH_MAX 24

struct variable {
	bool is_private;
	bool is_simple; /* It is only loaded and stored, as one pointer. */
	unsigned store_count;
	LLVMValueRef stored[SEARCH_MAX];
};

struct search {
	struct base_finder *finder;
	struct pointer_base base;
	LLVMValueRef seen[SEARCH_MAX];
	unsigned seen_count;
	bool has_failed;
	bool is_indirect; /* The base may have run again since it was taken. */
};

void
base_finder_init(
    struct base_finder *finder, const struct traced_function *traced)
{
	*finder = (struct base_finder){
	    traced, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void
base_finder_dispose(struct base_finder *finder)
{
	g_hash_table_destroy(finder->variables);
}

bool
is_element_address(LLVMValueRef value)
{
	return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind &&
	    (LLVMIsAGetElementPtrInst(value) ||
		(LLVMIsAConstantExpr(value) &&
		    LLVMGetConstOpcode(value) == LLVMGetElementPtr));
}

bool
element_step(const struct ir *ir, LLVMValueRef address, unsigned n,
    LLVMTypeRef *type, int64_t *offset)
{
	LLVMValueRef index = LLVMGetOperand(address, n);
	bool is_constant = LLVMIsAConstantInt(index) &&
	    LLVMGetIntTypeWidth(LLVMTypeOf(index)) <= 64;
	uint64_t number = is_constant ? LLVMConstIntGetSExtValue(index) : 0;

	if (n > 1 && LLVMGetTypeKind(*type) == LLVMStructTypeKind) {
		*offset = (uint64_t)*offset +
		    LLVMOffsetOfElement(ir->layout, *type, number);
		*type = LLVMStructGetTypeAtIndex(*type, number);
		return true;
	}
	if (n > 1)
		*type = LLVMGetElementType(*type);
	if (LLVMGetTypeKind(*type) == LLVMScalableVectorTypeKind)
		return false;
	*offset =
	    (uint64_t)*offset + number * LLVMABISizeOfType(ir->layout, *type);
	return is_constant;
}

static bool
is_harmless_call(LLVMValueRef user)
{
	const char *name = ir_callee_name(user);

	return g_str_has_prefix(name, "llvm.lifetime.") ||
	    g_str_has_prefix(name, "llvm.dbg.");
}

static bool
stays_private(const struct ir *ir, LLVMValueRef pointer, unsigned depth)
{
	FOR_USES (use, pointer) {
		LLVMValueRef user = LLVMGetUser(use);

		if (LLVMIsALoadInst(user) || ir_is_own(ir, user) ||
		    is_harmless_call(user) || LLVMIsAMemIntrinsic(user) ||
		    (LLVMIsAStoreInst(user) &&
			LLVMGetOperand(user, 0) != pointer))
			continue;
		if (!is_element_address(user) || depth == SEARCH_MAX ||
		    !stays_private(ir, user, depth + 1))
			return false;
	}
	return true;
}

static bool
list_stores(const struct ir *ir, LLVMValueRef alloca, struct variable *variable)
{
	FOR_USES (use, alloca) {
		LLVMValueRef user = LLVMGetUser(use);

		if (LLVMIsALoadInst(user) || is_harmless_call(user) ||
		    ir_is_own(ir, user))
			continue;
		if (!LLVMIsAStoreInst(user) ||
		    LLVMTypeOf(LLVMGetOperand(user, 0)) != ir->ptr ||
		    variable->store_count == SEARCH_MAX)
			return false;
		variable->stored[variable->store_count++] =
		    LLVMGetOperand(user, 0);
	}
	return true;
}

static const struct variable *
variable_of(struct base_finder *finder, LLVMValueRef alloca)
{
	const struct ir *ir = finder->traced->ir;
	struct variable *variable =
	    g_hash_table_lookup(finder->variables, alloca);

	if (variable != NULL)
		return variable;
	variable = g_new0(struct variable, 1);
	variable->is_private = stays_private(ir, alloca, 0);
	variable->is_simple = variable->is_private &&
	    LLVMGetAllocatedType(alloca) == ir->ptr &&
	    list_stores(ir, alloca, variable);
	g_hash_table_insert(finder->variables, alloca, variable);
	return variable;
}

bool
base_is_private(struct base_finder *finder, LLVMValueRef value)
{
	return value != NULL && ir_is_fixed_alloca(value) &&
	    variable_of(finder, value)->is_private;
}

static void search_from(struct search *, LLVMValueRef);

static void
search_element(struct search *search, LLVMValueRef address)
{
	LLVMTypeRef type = LLVMGetGEPSourceElementType(address);

	for (int n = 1; n < LLVMGetNumOperands(address); n++)
		search->base.varies |= !element_step(search->finder->traced->ir,
		    address, n, &type, &search->base.offset);
	search_from(search, LLVMGetOperand(address, 0));
}

/* Returns false unless it is a load of a simple variable. */
static bool
search_variable(struct search *search, LLVMValueRef load)
{
	if (!LLVMIsALoadInst(load) ||
	    !ir_is_fixed_alloca(LLVMGetOperand(load, 0)))
		return false;
	const struct variable *variable =
	    variable_of(search->finder, LLVMGetOperand(load, 0));

	if (!variable->is_simple)
		return false;
	search->is_indirect = true;
	search->base.varies |= variable->store_count > 1;
	for (unsigned i = 0; i < variable->store_count; i++)
		search_from(search, variable->stored[i]);
	return true;
}

static void
search_from(struct search *search, LLVMValueRef value)
{
	if (search->has_failed || LLVMIsNull(value) || LLVMIsUndef(value))
		return;
	for (unsigned i = 0; i < search->seen_count; i++)
		if (search->seen[i] == value)
			return;
	search->has_failed = search->seen_count == SEARCH_MAX;
	if (search->has_failed)
		return;
	search->seen[search->seen_count++] = value;
	if (is_element_address(value)) {
		search_element(search, value);
	} else if (LLVMIsAPHINode(value) || LLVMIsASelectInst(value)) {
		search->base.varies = search->is_indirect = true;
		for (int i = LLVMIsASelectInst(value) != NULL;
		    i < LLVMGetNumOperands(value) && !search->has_failed; i++)
			search_from(search, LLVMGetOperand(value, i));
	} else if (!search_variable(search, value)) {
		search->has_failed = search->base.value != NULL;
		search->base.value = value;
	}
}

static bool
runs_once(const struct traced_function *traced, LLVMValueRef value)
{
	if (!LLVMIsAInstruction(value))
		return true;
	const struct block *block =
	    cfg_block(&traced->cfg, LLVMGetInstructionParent(value));

	return block != NULL && block->loop_depth == 0;
}

struct pointer_base
base_find(struct base_finder *finder, LLVMValueRef pointer)
{
	struct search search = {.finder = finder};

	if (pointer != NULL && LLVMTypeOf(pointer) == finder->traced->ir->ptr)
		search_from(&search, pointer);
	if (search.has_failed || search.base.value == NULL)
		return (struct pointer_base){0};
	search.base.is_fixed = runs_once(finder->traced, search.base.value);
	if (search.is_indirect && !search.base.is_fixed)
		return (struct pointer_base){0};
	return search.base;
}
