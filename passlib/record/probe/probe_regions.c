#include "record/probe/probe_regions.h"

#include <stdio.h>

#include "ir/globs.h"
#include "libc/libc_call.h"
#include "libc/measure.h"

#define KINDS_WITH_REGIONS (MT_TRACE_MEM | MT_TRACE_LIBC | MT_TRACE_ALLOC)

/* The tables of <ctype.h> serve both signed and unsigned characters. */
enum { FIRST_CHARACTER = -128, CHARACTERS = 384 };

struct region {
	enum mt_family family;
	LLVMValueRef variable; /* What may have a name and a type, or NULL. */
	const char *name;      /* In case it has none. */
	LLVMValueRef address, size;
};

static void
note_region(struct traced_function *traced, LLVMValueRef instruction,
    LLVMValueRef before, struct region region)
{
	struct plan_site site = traced_site(traced, MT_REGION, instruction);

	if (region.variable != NULL)
		site.result_type = plan_type(traced->plan,
				       type_of_variable(traced->unit->types,
					   region.variable, &region.name)) +
		    1;
	site.family = region.family;
	site.name = plan_string(traced->plan, region.name);
	note_event(traced, before, &site, region.address, region.size);
}

static LLVMValueRef
size_of(struct ir *ir, LLVMTypeRef type)
{
	bool is_fixed = LLVMTypeIsSized(type) &&
	    LLVMGetTypeKind(type) != LLVMScalableVectorTypeKind;

	return ir_i64(ir, is_fixed ? LLVMABISizeOfType(ir->layout, type) : 0);
}

void
probe_parameters(struct traced_function *traced, LLVMValueRef start)
{
	LLVMValueRef function = traced->function;
	unsigned by_value = ir_attribute_kind("byval");

	for (unsigned i = 0; (traced->kinds & KINDS_WITH_REGIONS) &&
	    i < LLVMCountParams(function);
	    i++) {
		LLVMValueRef parameter = LLVMGetParam(function, i);
		LLVMAttributeRef copy =
		    LLVMGetEnumAttributeAtIndex(function, i + 1, by_value);

		if (copy != NULL)
			note_region(traced, NULL, start,
			    (struct region){MT_ALLOCA, parameter,
				ir_name(parameter), parameter,
				size_of(traced->ir,
				    LLVMGetTypeAttributeValue(copy))});
	}
}

static void
note_after(const struct probe *probe, struct region region)
{
	note_region(probe->traced, probe->instruction, probe->next, region);
}

static void
note_alloca(const struct probe *probe)
{
	LLVMValueRef alloca = probe->instruction;
	struct ir *ir = probe->ir;

	ir_before(ir, probe->next);
	note_after(probe,
	    (struct region){MT_ALLOCA, alloca, "alloca", alloca,
		ir_arithmetic(ir, LLVMMul, LLVMGetOperand(alloca, 0),
		    size_of(ir, LLVMGetAllocatedType(alloca)))});
}

static struct region
thread_local_region(
    const struct probe *probe, LLVMValueRef global, LLVMValueRef address)
{
	return (struct region){MT_THREAD_LOCAL, global,
	    positions_demangle(probe->traced->unit->positions, ir_name(global)),
	    address, size_of(probe->ir, LLVMGlobalGetValueType(global))};
}

static void
note_thread_local(const struct probe *probe)
{
	LLVMValueRef global = LLVMGetOperand(probe->instruction, 0);

	if (LLVMIsAGlobalVariable(global))
		note_after(probe,
		    thread_local_region(probe, global, probe->instruction));
}

/* The table describes the calls that a stream is merely passed to. */
static bool
may_be_dereferenced(LLVMValueRef pointer)
{
	FOR_USES (use, pointer)
		if (!ir_is_call(LLVMGetUser(use)) ||
		    libc_row_of(LLVMGetUser(use)) == NULL)
			return true;
	return false;
}

/* The macros of <stdio.h>, such as getc_unlocked(), look inside a FILE. */
static void
note_stream(const struct probe *probe)
{
	LLVMValueRef load = probe->instruction;
	LLVMValueRef global = LLVMIsAGlobalVariable(LLVMGetOperand(load, 0));

	if (global == NULL || !LLVMIsDeclaration(global) ||
	    LLVMIsThreadLocal(global) || LLVMTypeOf(load) != probe->ir->ptr ||
	    !name_is_among(ir_name(global), "stdin stdout stderr") ||
	    !may_be_dereferenced(load))
		return;
	g_autofree char *name = g_strconcat("*", ir_name(global), NULL);

	note_after(probe,
	    (struct region){MT_LIBRARY_DATA, NULL, name, load,
		ir_i64(probe->ir, sizeof(FILE))});
}

/* C++ initialises a thread-local variable without asking for its address. */
static void
note_thread_local_operands(const struct probe *probe)
{
	LLVMValueRef user = probe->instruction;

	for (int i = 0; i < LLVMGetNumOperands(user); i++) {
		LLVMValueRef global = LLVMGetOperand(user, i);

		while (LLVMIsAConstantExpr(global))
			global = LLVMGetOperand(global, 0);
		if (LLVMIsAGlobalVariable(global) &&
		    LLVMIsThreadLocal(global) &&
		    LLVMTypeOf(global) == probe->ir->ptr &&
		    !g_str_has_prefix(ir_name(global), "__mtcc_"))
			note_region(probe->traced, user, user,
			    thread_local_region(probe, global, global));
	}
}

static void
note_library_variable(
    const struct probe *probe, const struct libc_function *row)
{
	LLVMValueRef call = probe->instruction;
	struct ir *ir = probe->ir;
	int64_t entry = row->variable.entry_size;

	ir_before(ir, probe->next);
	note_after(probe,
	    (struct region){
		row->variable.is_static ? MT_LIBRARY_DATA : MT_THREAD_LOCAL,
		NULL, row->variable.name, call,
		row->variable.size != 0 ? ir_i64(ir, row->variable.size) :
					  measure_string(ir, call, NULL)});
	if (entry == 0)
		return;
	g_autofree char *name = g_strconcat(row->variable.name, "[]", NULL);

	ir_before(ir, probe->next);
	note_after(probe,
	    (struct region){MT_LIBRARY_DATA, NULL, name,
		ir_offset(ir,
		    ir_own(ir, LLVMBuildLoad2(ir->builder, ir->ptr, call, "")),
		    FIRST_CHARACTER * entry),
		ir_i64(ir, CHARACTERS * entry)});
}

bool
region_is_probed(LLVMValueRef call)
{
	const struct libc_function *row = libc_row_of(call);

	return row != NULL &&
	    (row->variable.name != NULL || (row->effects & LIBC_FORKS));
}

void
probe_region(const struct probe *probe)
{
	LLVMValueRef value = probe->instruction;

	if (!(probe->kinds & KINDS_WITH_REGIONS) || probe->next == NULL)
		return;
	if (LLVMIsAAllocaInst(value) && !ir_is_fixed_alloca(value) &&
	    LLVMTypeOf(value) == probe->ir->ptr)
		note_alloca(probe);
	if (LLVMIsALoadInst(value))
		note_stream(probe);
	if (g_str_has_prefix(ir_callee_name(value), "llvm.threadlocal.address"))
		note_thread_local(probe);
	else if (LLVMIsALoadInst(value) || LLVMIsAStoreInst(value) ||
	    ir_is_call(value))
		note_thread_local_operands(probe);
	if (!ir_is_call(value) || !region_is_probed(value))
		return;
	if (libc_effects_of(value) & LIBC_FORKS)
		note_after(
		    probe, (struct region){MT_CHILD, NULL, "", value, NULL});
	else
		note_library_variable(probe, libc_row_of(value));
}
