#include "record/state/pointers.h"

#include "abi_state.h"
#include "ir/arguments.h"
#include "ir/globs.h"
#include "libc/libc_call.h"

#define SNAPSHOT_BYTES_MAX 4096
#define INNER_POINTERS_MAX 8
#define STRING_OBJECT_SIZE 32

/* Other threads may be writing what surrounds the arguments of these. */
static const char synchronising[] =
    "pthread_* sem_* mtx_* cnd_* thrd_* call_once __kmpc_* omp_* "
    "__cxa_guard_* __atomic_* _ZNSt18condition_variable*";

/*
 * These relink nodes of libstdc++'s containers, which the runtime follows in
 * entry/nodes.c.
 */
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

/* These return text that the C library has written. */
static const char returning_text[] =
    "getenv secure_getenv strerror strsignal gai_strerror dlerror setlocale "
    "inet_ntoa ttyname getlogin basename __xpg_basename dirname";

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
	LLVMAttributeRef found = argument_attribute(call, n + 1, "sret");

	if (found != NULL)
		return LLVMABISizeOfType(
		    ir->layout, LLVMGetTypeAttributeValue(found));
	found = argument_attribute(call, n + 1, "dereferenceable");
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
	bool is_this = n == argument_has_attribute(call, 1, "sret");

	if (LLVMIsAGlobalVariable(base))
		return LLVMIsGlobalConstant(base);
	return LLVMIsAConstant(base) ||
	    argument_has_attribute(call, n + 1, "byval") ||
	    argument_has_attribute(call, n + 1, "readonly") ||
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
	/* A new node's parent is the next argument, and is reached from it. */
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
GPtrArray *
pointers_list(const struct probe *probe)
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
