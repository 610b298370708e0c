/*
 * Each hook is an inline check of the gate and a direct call. The gate is a
 * thread-local word that is shut while a hook runs, so that hooks do not nest.
 */
#include <string.h>

#include "access/access.h"
#include "access/pc.h"
#include "hook_abi.h"
#include "hooks/access_branch.h"
#include "hooks/data.h"
#include "ir/function.h"
#include "ir/printer.h"
#include "mttrace.h"

enum { HOOK_ARGUMENTS = 3 };

static LLVMValueRef
gate_variable(struct ir *ir)
{
	static const char name[] = "__mtcc_hook_gate";
	LLVMValueRef gate = LLVMGetNamedGlobal(ir->module, name);

	if (gate == NULL) {
		gate = LLVMAddGlobal(ir->module, ir->i64, name);
		LLVMSetThreadLocalMode(gate, LLVMInitialExecTLSModel);
	}
	return gate;
}

/* The program may be about to read errno, so the hook must not change it. */
static void
build_direct_call(struct ir *ir, LLVMValueRef hook, LLVMValueRef *arguments,
    LLVMValueRef open)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMTypeRef parameters[] = {ir->ptr, ir->ptr, ir->i64};
	LLVMValueRef error = LLVMBuildIntToPtr(builder, open, ir->ptr, "");
	LLVMValueRef saved = LLVMBuildLoad2(builder, ir->i32, error, "");

	LLVMBuildStore(builder, ir_i64(ir, GATE_SHUT), gate_variable(ir));
	LLVMBuildCall2(builder,
	    LLVMFunctionType(ir->void_type, parameters, HOOK_ARGUMENTS, false),
	    hook, arguments, HOOK_ARGUMENTS, "");
	LLVMBuildStore(builder, saved, error);
	LLVMBuildStore(builder, open, gate_variable(ir));
}

/* The helper takes the hook's arguments, and then whether to call it. */
static LLVMValueRef
build_probe(struct hook_context *context, LLVMValueRef described)
{
	struct ir *ir = context->ir;
	LLVMBuilderRef builder = ir->builder;
	LLVMTypeRef parameters[] = {ir->ptr, ir->ptr, ir->i64, ir->i1};
	LLVMValueRef probe = ir_add_helper(
	    ir, ir->void_type, parameters, G_N_ELEMENTS(parameters));
	LLVMValueRef hook = LLVMGetAggregateElement(described, 0);
	LLVMValueRef values[HOOK_ARGUMENTS + 2] = {
	    data_variable(context, &described, 1)};
	LLVMValueRef open, may_call;
	enum { CHECK, FAST, SLOW, DONE, BLOCKS };
	LLVMBasicBlockRef blocks[BLOCKS];

	function_mark(ir, probe, MARK_OWN);
	LLVMGetParams(probe, values + 1);
	function_begin_body(ir, probe);
	for (int i = 0; i < BLOCKS; i++)
		blocks[i] =
		    LLVMAppendBasicBlockInContext(ir->context, probe, "hook");
	LLVMBuildCondBr(
	    builder, values[HOOK_ARGUMENTS + 1], blocks[CHECK], blocks[DONE]);
	LLVMPositionBuilderAtEnd(builder, blocks[CHECK]);
	open = LLVMBuildLoad2(builder, ir->i64, gate_variable(ir), "");
	may_call = LLVMBuildAnd(builder,
	    LLVMBuildICmp(builder, LLVMIntUGT, open, ir_i64(ir, GATE_SHUT), ""),
	    LLVMBuildIsNotNull(builder, hook, ""), "");
	ir_branch_rarely(ir, LLVMBuildNot(builder, may_call, ""), blocks[SLOW],
	    blocks[FAST]);
	LLVMPositionBuilderAtEnd(builder, blocks[FAST]);
	build_direct_call(ir, hook, values + 1, open);
	LLVMBuildBr(builder, blocks[DONE]);
	LLVMPositionBuilderAtEnd(builder, blocks[SLOW]);
	ir_call_runtime(context->ir, "__mtcc_hook_call", ir->void_type, values,
	    HOOK_ARGUMENTS + 1);
	LLVMBuildBr(builder, blocks[DONE]);
	LLVMPositionBuilderAtEnd(builder, blocks[DONE]);
	LLVMBuildRetVoid(builder);
	return probe;
}

/* Moves the builder, unless the helper has been made before. */
static LLVMValueRef
probe_for(struct hook_context *context, const char *hook)
{
	LLVMValueRef probe = g_hash_table_lookup(context->probes, hook);

	if (probe == NULL) {
		probe = build_probe(context, data_hook(context, hook));
		g_hash_table_insert(context->probes, (char *)hook, probe);
	}
	return probe;
}

/* The helpers for an instruction's hooks, in the order of their rules. */
static GPtrArray *
probes_at(
    struct hook_context *context, LLVMValueRef instruction, enum hook_type type)
{
	GPtrArray *probes = rules_hooks(context->rules,
	    position_of(context->positions, instruction),
	    printer_opcode_of(instruction), type);

	for (unsigned i = 0; i < probes->len; i++) {
		const struct rule *rule = probes->pdata[i];

		probes->pdata[i] = probe_for(context, rule->hooks[type]);
	}
	return probes;
}

static void
call_probes(struct ir *ir, const GPtrArray *probes, LLVMValueRef *arguments)
{
	for (unsigned i = 0; i < probes->len; i++)
		ir_call(ir, probes->pdata[i], arguments);
}

static void
probe_lanes(struct ir *ir, const GPtrArray *probes, const struct access *access,
    LLVMValueRef site)
{
	LLVMBuilderRef builder = ir->builder;
	LLVMValueRef next = access->address;

	for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(access->mask));
	    i++) {
		LLVMValueRef lane = ir_i32(ir, i), step = access->size;
		LLVMValueRef is_on = ir_own(ir,
		    LLVMBuildExtractElement(builder, access->mask, lane, ""));

		if (access->shape == ACCESS_SCATTERED)
			next = ir_own(ir,
			    LLVMBuildExtractElement(
				builder, access->address, lane, ""));
		call_probes(ir, probes,
		    (LLVMValueRef[]){next, site, access->size, is_on});
		if (access->shape == ACCESS_PACKED)
			step = ir_own(ir,
			    LLVMBuildSelect(
				builder, is_on, step, ir_i64(ir, 0), ""));
		if (access->shape != ACCESS_SCATTERED)
			next = ir_own(ir,
			    LLVMBuildGEP2(builder, ir->i8, next, &step, 1, ""));
	}
}

static LLVMValueRef
access_site(struct hook_context *context, LLVMValueRef instruction,
    const struct access *access, LLVMValueRef size)
{
	struct site site = {
	    .position = position_of(context->positions, instruction),
	    .is_write = access->is_write,
	};

	if (LLVMIsAConstantInt(size) &&
	    LLVMConstIntGetZExtValue(size) <= UINT_MAX)
		site.size = LLVMConstIntGetZExtValue(size);
	if ((context->kinds |
		rules_kinds(context->rules, site.position,
		    printer_opcode_of(instruction), context->kinds)) &
	    MT_TRACE_PC)
		site.pc = pc_label(context->ir, instruction, access->is_write);
	return data_site(context, site, IR_FUNCTION_OF(instruction));
}

static void
probe_accesses(struct hook_context *context, LLVMValueRef instruction,
    const struct access *accesses, unsigned count)
{
	struct ir *ir = context->ir;
	g_autoptr(GPtrArray) probes =
	    probes_at(context, instruction, HOOK_ACCESS);

	for (unsigned i = 0; i < count && probes->len > 0; i++) {
		const struct access *access = &accesses[i];
		/* A late store is as wide as its load, if it happens at all. */
		LLVMValueRef site = access_site(context, instruction, access,
		    accesses[access->is_late ? 0 : i].size);

		if (access->is_late)
			ir_after(ir, access->size);
		else
			ir_before(ir, instruction);
		if (access->shape != ACCESS_RANGE)
			probe_lanes(ir, probes, access, site);
		else
			call_probes(ir, probes,
			    (LLVMValueRef[]){access->address, site,
				access->size,
				ir_own(ir,
				    LLVMBuildIsNotNull(
					ir->builder, access->size, ""))});
	}
}

void
access_hooks_add(struct hook_context *context, LLVMValueRef function)
{
	struct access accesses[ACCESS_MAX];

	FOR_BLOCKS (block, function) {
		FOR_INSTRUCTIONS (instruction, block) {
			unsigned count = access_describe(
			    context->ir, instruction, false, accesses);

			if (count > 0)
				probe_accesses(
				    context, instruction, accesses, count);
		}
	}
}

static bool
is_choice(LLVMValueRef end)
{
	return LLVMIsASwitchInst(end) || LLVMIsAIndirectBrInst(end) ||
	    ((LLVMIsABranchInst(end) || LLVMIsACallBrInst(end)) &&
		LLVMGetNumSuccessors(end) > 1);
}

/* A block that ends in a branch with hooks. */
struct source {
	LLVMValueRef site;
	GPtrArray *probes;
};

static void
source_free(void *pointer)
{
	struct source *source = pointer;

	g_ptr_array_unref(source->probes);
	g_free(source);
}

static LLVMValueRef
block_site(struct hook_context *context, LLVMBasicBlockRef block,
    const struct position *position)
{
	return data_site(context,
	    (struct site){
		.position = position, .block = LLVMGetBasicBlockName(block)},
	    LLVMGetBasicBlockParent(block));
}

/* The nth probe of a source, or NULL. */
static LLVMValueRef
nth_probe(const struct source *source, unsigned n)
{
	return source != NULL && n < source->probes->len ?
	    source->probes->pdata[n] :
	    NULL;
}

/*
 * The call is in the destination, which learns from a phi where control came
 * from. So no edge is split, and those of a computed goto need not be.
 */
static void
call_on_arrival(struct ir *ir, LLVMBasicBlockRef block, LLVMValueRef before,
    GHashTable *sources, const GPtrArray *origins, unsigned n,
    LLVMValueRef probe, LLVMValueRef to)
{
	LLVMValueRef from = block_add_phi(ir, block, ir->ptr);

	for (unsigned i = 0; i < origins->len; i++) {
		LLVMBasicBlockRef origin = origins->pdata[i];
		const struct source *source =
		    g_hash_table_lookup(sources, origin);
		LLVMValueRef site = nth_probe(source, n) == probe ?
		    source->site :
		    LLVMConstNull(ir->ptr);

		LLVMAddIncoming(from, &site, &origin, 1);
	}
	ir_before(ir, before);
	ir_call(ir, probe,
	    (LLVMValueRef[]){from, to, ir_i64(ir, 0),
		ir_own(ir, LLVMBuildIsNotNull(ir->builder, from, ""))});
}

static void
probe_arrivals(
    struct hook_context *context, LLVMBasicBlockRef block, GHashTable *sources)
{
	g_autoptr(GPtrArray) origins = block_predecessors(block);
	g_autoptr(GPtrArray) called = g_ptr_array_new();
	LLVMValueRef start = ir_block_start(block), to = NULL;

	for (unsigned n = 0; n == 0 || called->len > 0; n++) {
		g_ptr_array_set_size(called, 0);
		for (unsigned i = 0; i < origins->len; i++) {
			LLVMValueRef probe = nth_probe(
			    g_hash_table_lookup(sources, origins->pdata[i]), n);

			if (probe == NULL ||
			    g_ptr_array_find(called, probe, NULL))
				continue;
			if (to == NULL)
				to = block_site(context, block,
				    position_of_block(
					context->positions, block));
			g_ptr_array_add(called, probe);
			call_on_arrival(context->ir, block, start, sources,
			    origins, n, probe, to);
		}
	}
}

void
branch_hooks_add(struct hook_context *context, LLVMValueRef function)
{
	g_autoptr(GHashTable) sources =
	    g_hash_table_new_full(NULL, NULL, NULL, source_free);

	function_name_blocks(context->ir, function);
	FOR_BLOCKS (block, function) {
		LLVMValueRef end = LLVMGetBasicBlockTerminator(block);

		if (!is_choice(end))
			continue;
		struct source source = {
		    .probes = probes_at(context, end, HOOK_BRANCH)};

		if (source.probes->len > 0)
			source.site = block_site(context, block,
			    position_of(context->positions, end));
		g_hash_table_insert(
		    sources, block, g_memdup2(&source, sizeof(source)));
	}
	FOR_BLOCKS (block, function)
		probe_arrivals(context, block, sources);
}
