#include "record/state/contents.h"

#include <string.h>

#include "abi_state.h"
#include "ir/function.h"
#include "libc/libc_call.h"
#include "record/function/calls.h"

/* A copy up to this size is logged in its group, which takes no call. */
#define INLINE_BYTES_MAX 64
#define SNAPSHOT_BYTES_MAX 4096
#define INNER_POINTERS_MAX 8
#define STRING_OBJECT_SIZE 32

/* Other threads may be writing what surrounds the arguments of these. */
static const char synchronising[] =
    "pthread_* sem_* mtx_* cnd_* thrd_* call_once __kmpc_* omp_* "
    "__cxa_guard_* __atomic_* _ZNSt18condition_variable*";

/* These take pointers, and write nothing that the program can see. */
static const char harmless[] =
    "__mtcc_* mtcc_* __cxa_atexit __cxa_thread_atexit __cxa_*_catch "
    "__cxa_free_exception __dynamic_cast _ZNSaI* _ZSt18_Rb_tree_??crement*";

/* These relink nodes of libstdc++'s containers. See
 * runtime/record/entry/nodes.c. */
static const struct relinker {
	const char *names;
	unsigned arguments; /* A bit for each that is such a node. */
	enum abi_extent extent;
} relinkers[] = {
    {"_ZSt29_Rb_tree_insert_and_rebalance*", 1 << 1 | 1 << 2,
	EXTENT_ADDED_TO_TREE},
    {"_ZSt28_Rb_tree_rebalance_for_erase*", 1 << 0, EXTENT_TAKEN_FROM_TREE},
    {"_ZNSt8__detail15_List_node_base10_M_reverseEv", 1 << 0,
	EXTENT_WHOLE_LIST},
    {"_ZNSt8__detail15_List_node_base*", 1 << 0 | 1 << 1 | 1 << 2,
	EXTENT_LIST_NODE},
};

static const char returning_text[] =
    "getenv secure_getenv strerror strsignal gai_strerror dlerror setlocale "
    "inet_ntoa ttyname getlogin basename __xpg_basename dirname";

/*
 * Stands for a function's name. A C++ constructor or destructor is called by
 * one name, with C1 or D1, and defined by another, with C2 or D2.
 */
static LLVMValueRef
name_number(struct ir *ir, const char *name)
{
	uint64_t hash = 0xcbf29ce484222325;
	bool is_mangled = g_str_has_prefix(name, "_Z");

	for (const char *at = name; *at != '\0'; at++)
		hash = 0x100000001b3 *
		    (hash ^
			(is_mangled && *at == '2' && strchr("CD", at[-1]) ?
				'1' :
				(uint8_t)*at));
	return ir_i64(ir, hash);
}

static bool
is_private(LLVMValueRef function)
{
	return LLVMGetLinkage(function) == LLVMInternalLinkage ||
	    LLVMGetLinkage(function) == LLVMPrivateLinkage;
}

static void
store_word(struct ir *ir, LLVMValueRef value, LLVMValueRef base, size_t offset)
{
	ir_own(ir,
	    LLVMBuildStore(ir->builder, value, ir_offset(ir, base, offset)));
}

/*
 * Tells the caller, which may be in another unit, that its callee was traced.
 */
static void
sign_return(struct ir *ir, LLVMValueRef function, LLVMValueRef ret)
{
	LLVMValueRef variable =
	    LLVMGetNamedGlobal(ir->module, ABI_RETURNED_NAME);

	if (variable == NULL) {
		variable = LLVMAddGlobal(ir->module,
		    LLVMArrayType2(ir->i64, sizeof(struct abi_returned) / 8),
		    ABI_RETURNED_NAME);
		LLVMSetThreadLocalMode(variable, LLVMInitialExecTLSModel);
	}
	ir_before(ir, ret);
	variable = ir_call(ir,
	    ir_intrinsic(ir, "llvm.threadlocal.address", ir->ptr), &variable);
	store_word(
	    ir, function, variable, offsetof(struct abi_returned, address));
	if (!is_private(function))
		store_word(ir, name_number(ir, ir_name(function)), variable,
		    offsetof(struct abi_returned, name));
}

bool
function_is_address_taken(LLVMValueRef function)
{
	FOR_USES (use, function) {
		LLVMValueRef user = LLVMGetUser(use);

		if (ir_is_call(user) ?
			LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) !=
			    use :
			!LLVMIsAFunction(user) && !LLVMIsABlockAddress(user))
			return true;
	}
	return false;
}

static void
sign_returns(struct traced_function *traced)
{
	if (is_private(traced->function) &&
	    !function_is_address_taken(traced->function))
		return;
	FOR_EACH (struct block, block, traced->cfg.order) {
		LLVMValueRef ret = block_terminator(block), before = ret;
		const struct note *note = NULL;

		while (note == NULL &&
		    (before = LLVMGetPreviousInstruction(before)) != NULL)
			note = note_find(traced, before);
		if (LLVMIsAReturnInst(ret) &&
		    (note == NULL || !note->is_tail_call))
			sign_return(traced->ir, traced->function, ret);
	}
}

static LLVMAttributeRef
parameter_attribute(LLVMValueRef value, unsigned n, const char *name)
{
	unsigned kind = ir_attribute_kind(name);

	return LLVMIsAFunction(value) ?
	    LLVMGetEnumAttributeAtIndex(value, n + 1, kind) :
	    LLVMGetCallSiteEnumAttribute(value, n + 1, kind);
}

static LLVMValueRef
call_with_range(
    struct ir *ir, const char *name, LLVMValueRef start, LLVMValueRef size)
{
	if (LLVMTypeOf(start) != ir->ptr)
		start = ir_own(
		    ir, LLVMBuildIntToPtr(ir->builder, start, ir->ptr, ""));
	return ir_call_runtime(ir, name, ir->void_type,
	    (LLVMValueRef[]){start, ir_to_i64(ir, size)}, 2);
}

/* The caller's copy of a structure that is passed by value makes no event. */
void
contents_prepare(struct traced_function *traced)
{
	struct ir *ir = traced->ir;
	LLVMValueRef function = traced->function;
	unsigned count = LLVMCountParams(function);

	sign_returns(traced);
	ir_before(ir, function_start(function));
	for (unsigned i = 0; i < count; i++) {
		LLVMAttributeRef by_value =
		    parameter_attribute(function, i, "byval");

		if (by_value != NULL)
			call_with_range(ir, "__mtcc_state_seen",
			    LLVMGetParam(function, i),
			    ir_i64(ir,
				LLVMABISizeOfType(ir->layout,
				    LLVMGetTypeAttributeValue(by_value))));
	}
	if (strcmp(ir_name(function), "main") == 0 && count >= 2 &&
	    LLVMTypeOf(LLVMGetParam(function, 0)) == ir->i32 &&
	    LLVMTypeOf(LLVMGetParam(function, 1)) == ir->ptr)
		call_with_range(ir, "__mtcc_state_arguments",
		    LLVMGetParam(function, 1), LLVMGetParam(function, 0));
}

static bool
log_in_group(const struct probe *probe, const struct action *event)
{
	struct ir *ir = probe->ir;
	LLVMValueRef size = event->uses[1].value;

	if (call_may_log(probe->instruction) || !LLVMIsAConstantInt(size) ||
	    LLVMConstIntGetZExtValue(size) - 1 >= INLINE_BYTES_MAX ||
	    LLVMTypeOf(event->uses[0].value) != ir->ptr)
		return false;
	LLVMValueRef bytes = ir_own(ir,
	    LLVMBuildLoad2(ir->builder,
		LLVMVectorType(ir->i8, LLVMConstIntGetZExtValue(size)),
		event->uses[0].value, ""));

	LLVMSetAlignment(bytes, 1);
	note_field(probe->traced, probe->next, event->site, ROLE_RESULT, bytes);
	return true;
}

static void
log_stores_noted_at(const struct probe *probe, LLVMValueRef place,
    uint32_t first_site, GPtrArray *calls)
{
	const struct note *note = note_find(probe->traced, place);

	for (unsigned i = 0; note != NULL && i < note->actions->len; i++) {
		struct action event =
		    g_array_index(note->actions, struct action, i);

		if (event.kind != ACTION_EVENT || event.op != OP_EVENT ||
		    event.site < first_site || event.uses[0].value == NULL ||
		    event.uses[1].value == NULL)
			continue;
		struct plan_site *site =
		    plan_row(probe->traced->plan, PLAN_SITES, event.site);

		/* After an atomic store, another thread may have stored. */
		if (site->kind != MT_STORE || site->field_count != 0 ||
		    (site->flags & SITE_ATOMIC) != 0 ||
		    !ir_is_call(probe->instruction))
			continue;
		ir_before(probe->ir, probe->next);
		if (calls->len == 0 && log_in_group(probe, &event))
			continue;
		site->state |= STORE_IS_FOLLOWED;
		g_ptr_array_add(calls,
		    call_with_range(probe->ir, "__mtcc_state_written",
			event.uses[0].value, event.uses[1].value));
	}
}

void
contents_after_stores(
    const struct probe *probe, uint32_t first_site, GPtrArray *calls)
{
	log_stores_noted_at(probe, probe->instruction, first_site, calls);
	log_stores_noted_at(probe, probe->next, first_site, calls);
}

static void
add_pointer(struct ir *ir, GPtrArray *list, LLVMValueRef pointer,
    enum abi_extent extent, uint64_t size)
{
	g_ptr_array_add(list, pointer);
	g_ptr_array_add(list, ir_i64(ir, size << EXTENT_BITS | extent));
}

/* Returns the type of a fixed local, or of a global defined here, or NULL. */
static LLVMTypeRef
type_of_storage(LLVMValueRef base)
{
	if (LLVMIsAAllocaInst(base) && ir_is_fixed_alloca(base) &&
	    LLVMConstIntGetZExtValue(LLVMGetOperand(base, 0)) == 1)
		return LLVMGetAllocatedType(base);
	if (LLVMIsAGlobalVariable(base) && !LLVMIsDeclaration(base) &&
	    !LLVMIsThreadLocal(base))
		return LLVMGlobalGetValueType(base);
	return NULL;
}

/*
 * A structure such as a z_stream or an iovec tells the callee where to write.
 */
static void
add_inner_pointers(const struct probe *probe, GPtrArray *list,
    LLVMValueRef base, LLVMTypeRef type)
{
	struct ir *ir = probe->ir;
	unsigned taken = 0;

	if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
		return;
	ir_before(ir, probe->instruction);
	for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
		if (LLVMStructGetTypeAtIndex(type, i) != ir->ptr ||
		    taken++ >= INNER_POINTERS_MAX)
			continue;
		LLVMValueRef field = ir_offset(
		    ir, base, LLVMOffsetOfElement(ir->layout, type, i));
		LLVMValueRef pointer =
		    ir_own(ir, LLVMBuildLoad2(ir->builder, ir->ptr, field, ""));

		LLVMSetAlignment(pointer, 1);
		add_pointer(ir, list, pointer, EXTENT_REACHABLE, 0);
	}
}

/* The bytes that a C++ reference, `this` or a returned object has, or 0. */
static uint64_t
promised_size(struct ir *ir, LLVMValueRef call, unsigned n)
{
	LLVMAttributeRef found = parameter_attribute(call, n, "sret");

	if (found != NULL)
		return LLVMABISizeOfType(
		    ir->layout, LLVMGetTypeAttributeValue(found));
	found = parameter_attribute(call, n, "dereferenceable");
	return found != NULL ? LLVMGetEnumAttributeValue(found) : 0;
}

static bool
is_string_object(struct ir *ir, LLVMValueRef call, unsigned n)
{
	return promised_size(ir, call, n) == STRING_OBJECT_SIZE &&
	    name_is_among(ir_callee_name(call),
		"*NSt7__cxx1112basic_stringIc* *NKSt7__cxx11*Ic* *B5cxx11*");
}

static bool
is_left_alone(LLVMValueRef call, unsigned n, LLVMValueRef base)
{
	const char *name = ir_callee_name(call);
	bool is_this = n == (parameter_attribute(call, 0, "sret") != NULL);

	if (LLVMIsAGlobalVariable(base))
		return LLVMIsGlobalConstant(base);
	return LLVMIsAConstant(base) ||
	    parameter_attribute(call, n, "byval") != NULL ||
	    parameter_attribute(call, n, "readonly") != NULL ||
	    (is_this && name_is_among(name, "_ZNK* _ZNSt*D?Ev"));
}

/* Returns false unless the argument is a node that the callee relinks. */
static bool
add_node(const struct probe *probe, GPtrArray *list, unsigned n)
{
	const struct relinker *row = relinkers;
	const struct relinker *end = row + G_N_ELEMENTS(relinkers);

	while (row < end &&
	    !name_is_among(ir_callee_name(probe->instruction), row->names))
		row++;
	if (row == end || n > 2 || (row->arguments >> n & 1) == 0)
		return false;
	/* The way up from a new node leads through its parent, which is next.
	 */
	if (row->extent != EXTENT_ADDED_TO_TREE || n == 1)
		add_pointer(probe->ir, list,
		    LLVMGetOperand(probe->instruction, n), row->extent, 0);
	return true;
}

static void
add_argument(const struct probe *probe, GPtrArray *list, unsigned n)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	LLVMValueRef pointer = LLVMGetOperand(call, n), base = pointer;
	uint64_t promised = promised_size(ir, call, n);

	while (LLVMIsAGetElementPtrInst(base) ||
	    (LLVMIsAConstantExpr(base) &&
		LLVMGetConstOpcode(base) == LLVMGetElementPtr))
		base = LLVMGetOperand(base, 0);
	if (add_node(probe, list, n) || is_left_alone(call, n, base))
		return;
	LLVMTypeRef type = type_of_storage(base);
	uint64_t size = type != NULL ? LLVMABISizeOfType(ir->layout, type) : 0;

	if (name_is_among(ir_callee_name(call), synchronising)) {
		if (size == 0 || size > sizeof(uint64_t))
			return;
		add_pointer(ir, list, base, EXTENT_VARIABLE, size);
	} else if (is_string_object(ir, call, n)) {
		add_pointer(ir, list, pointer, EXTENT_STRING_OBJECT, promised);
	} else if (size != 0 && size <= SNAPSHOT_BYTES_MAX) {
		if (base == pointer)
			add_inner_pointers(probe, list, base, type);
		add_pointer(ir, list, base, EXTENT_VARIABLE, size);
	} else if (promised > 1 && promised <= SNAPSHOT_BYTES_MAX) {
		add_pointer(ir, list, pointer, EXTENT_OBJECT, promised);
	} else {
		add_pointer(ir, list, pointer, EXTENT_UNKNOWN, 0);
	}
}

/* A row of the table is complete, unless the function is opaque or scans. */
static GPtrArray *
list_pointers(const struct probe *probe)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	const struct libc_function *row = libc_row_of(call);
	bool is_opaque = row == NULL || (row->effects & LIBC_OPAQUE) != 0;
	GPtrArray *list = g_ptr_array_new();

	for (unsigned n = is_opaque ? 0 : row->scans;
	    n < LLVMGetNumArgOperands(call) && (is_opaque || row->scans != 0);
	    n++)
		if (LLVMTypeOf(LLVMGetOperand(call, n)) == ir->ptr)
			add_argument(probe, list, n);
	if (LLVMTypeOf(call) == ir->ptr &&
	    ((row == NULL && *ir_callee_name(call) != '_') ||
		name_is_among(ir_callee_name(call), returning_text)))
		add_pointer(ir, list, call, EXTENT_RESULT, 0);
	return list;
}

static bool
may_be_untraced(const struct probe *probe, LLVMValueRef callee)
{
	const struct unit *unit = probe->traced->unit;

	if (!LLVMIsAFunction(callee))
		return !LLVMIsAInlineAsm(callee) && !LLVMIsAGlobalAlias(callee);
	if (LLVMGetIntrinsicID(callee) != 0 ||
	    name_is_among(ir_name(callee), harmless))
		return false;
	return LLVMIsDeclaration(callee) ||
	    LLVMGetLinkage(callee) == LLVMAvailableExternallyLinkage ||
	    (rules_kinds(unit->options->rules,
		 position_of_function(unit->positions, callee), "",
		 unit->options->kinds) &
		MT_TRACE_STATE) == 0;
}

/* A block that has moved is logged whole, since its old size is not known. */
static void
log_moved_block(const struct probe *probe, GPtrArray *calls)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;
	const struct libc_function *row = libc_row_of(call);

	if (row == NULL || row->block.old == 0 ||
	    row->block.delivery != LIBC_RETURNS)
		return;
	ir_before(ir, probe->next);
	LLVMValueRef size = libc_argument(call, row->block.size);

	if (row->block.count != 0)
		size = ir_arithmetic(
		    ir, LLVMMul, size, libc_argument(call, row->block.count));
	g_ptr_array_add(calls,
	    ir_call_runtime(ir, "__mtcc_state_resized", ir->void_type,
		(LLVMValueRef[]){libc_argument(call, row->block.old), call,
		    ir_to_i64(ir, size)},
		3));
}

void
contents_after_call(const struct probe *probe, GPtrArray *calls)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;

	if (!ir_is_call(call) ||
	    !may_be_untraced(probe, LLVMGetCalledValue(call)))
		return;
	log_moved_block(probe, calls);
	LLVMValueRef callee = LLVMGetCalledValue(call);
	g_autoptr(GPtrArray) list = list_pointers(probe);

	if (list->len == 0)
		return;
	ir_before(ir, probe->next);
	g_ptr_array_insert(list, 0, ir_i64(ir, list->len / 2));
	g_ptr_array_insert(list, 0,
	    LLVMIsAFunction(callee) ? name_number(ir, ir_name(callee)) :
				      ir_to_i64(ir, callee));
	g_ptr_array_add(calls,
	    ir_call_variadic(
		ir, "__mtcc_state_called", ir->void_type, list, 2));
}
