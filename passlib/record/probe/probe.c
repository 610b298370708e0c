#include "record/probe/probe.h"
#include "access/foreign.h"
#include "ir/function.h"
#include "record/function/calls.h"
#include "record/plan/plan_writer.h"
#include "record/probe/probe_access.h"
#include "record/probe/probe_alloc.h"
#include "record/probe/probe_boundary.h"
#include "record/probe/probe_libc.h"
#include "record/probe/probe_operands.h"
#include "record/probe/probe_regions.h"
#include "record/probe/probe_sync.h"

static bool
is_scalar(LLVMValueRef value)
{
	LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));

	return kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind;
}

static bool
records_values_of_calls(const struct traced_function *traced)
{
	return (traced->kinds & MT_TRACE_CALL) &&
	    (traced->kinds & MT_TRACE_VALUE);
}

/* The entry's fields are the first actions of its first instruction. */
static void
probe_entry(struct traced_function *traced)
{
	LLVMValueRef start = function_start(traced->function);

	if (traced->kinds & MT_TRACE_TIME)
		note_ticks(traced, start, 0);
	for (unsigned i = 0; i < LLVMCountParams(traced->function) &&
	    records_values_of_calls(traced);
	    i++) {
		LLVMValueRef argument = LLVMGetParam(traced->function, i);

		if (is_scalar(argument) &&
		    !foreign_is_error_slot(traced->function, i))
			note_field(traced, start, 0, ROLE_OPERAND, argument);
	}
	probe_sync_entry(traced, start);
}

static void
probe_exit(struct traced_function *traced, LLVMValueRef instruction)
{
	struct plan_site row = traced_site(traced, MT_LEAVE, instruction);
	const struct position *position =
	    position_of(traced->unit->positions, instruction);

	/* The exit is this function's, even from code that was inlined. */
	while (position->inlined_at != NULL)
		position = position->inlined_at;
	row.position = plan_position(traced->plan, position);
	row.flags = traced->kinds & MT_TRACE_CALL ? 0 : SITE_SILENT;
	probe_sync_exit(traced, instruction);
	uint32_t site = plan_add(traced->plan, PLAN_SITES, &row);

	note_at(traced, instruction)->exit_site = site;
	note_action(traced, instruction,
	    (struct action){.kind = ACTION_EXIT, .site = site});
	if (LLVMIsAReturnInst(instruction) &&
	    LLVMGetNumOperands(instruction) > 0 &&
	    records_values_of_calls(traced))
		note_field(traced, instruction, site, ROLE_RESULT,
		    LLVMGetOperand(instruction, 0));
	if (traced->kinds & MT_TRACE_TIME)
		note_ticks(traced, instruction, site);
}

static void
probe_call(struct traced_function *traced, const struct block *block,
    LLVMValueRef call)
{
	struct plan_site row = traced_site(traced, MT_CALL, call);
	struct note *note = note_at(traced, call);

	row.flags = call_site_flags(call);
	row.name = plan_string(traced->plan, ir_callee_name(call));
	if (LLVMIsAInvokeInst(call)) {
		uint32_t site = ((struct edge *)block->exits->pdata[1])->site;

		if (site != PLAN_NONE)
			row.edge = ((struct plan_site *)plan_row(
					traced->plan, PLAN_SITES, site))
				       ->edge;
	}
	note->call_site = plan_add(traced->plan, PLAN_SITES, &row);
	if (call_synchronises(call))
		note->stamp = STAMP_TIME;
	traced->has_token |= !note->is_tail_call;
}

/* The pointer that an instruction goes through, if any. */
static LLVMValueRef
pointer_used(LLVMValueRef instruction, const struct plan_site *site)
{
	if (!ir_is_call(instruction))
		return LLVMGetOperand(
		    instruction, LLVMIsAStoreInst(instruction) != NULL);
	if (site->kind == MT_CALL &&
	    LLVMIsAInstruction(LLVMGetCalledValue(instruction)))
		return LLVMGetCalledValue(instruction);
	for (unsigned i = 0; i < LLVMGetNumArgOperands(instruction); i++)
		if (LLVMGetTypeKind(LLVMTypeOf(
			LLVMGetOperand(instruction, i))) == LLVMPointerTypeKind)
			return LLVMGetOperand(instruction, i);
	return NULL;
}

/*
 * Notes which load gave each new site its base pointer. `loads` has the sites
 * of all earlier loads.
 */
static void
link_to_bases(struct traced_function *traced, LLVMValueRef instruction,
    uint32_t site, GHashTable *loads)
{
	for (; site < plan_count(traced->plan, PLAN_SITES); site++) {
		struct plan_site *row =
		    plan_row(traced->plan, PLAN_SITES, site);

		if (row->kind != MT_LOAD && row->kind != MT_STORE &&
		    row->kind != MT_CALL)
			continue;
		LLVMValueRef base = pointer_used(instruction, row);

		while (base != NULL &&
		    (LLVMIsAGetElementPtrInst(base) || LLVMIsACastInst(base)))
			base = LLVMGetOperand(base, 0);
		if (g_hash_table_contains(loads, base))
			row->address_from =
			    GPOINTER_TO_UINT(g_hash_table_lookup(loads, base));
		if (LLVMIsALoadInst(instruction))
			g_hash_table_insert(
			    loads, instruction, GUINT_TO_POINTER(site));
	}
}

static void
probe_instruction(const struct probe *probe, const struct block *block)
{
	struct traced_function *traced = probe->traced;
	LLVMValueRef instruction = probe->instruction;
	const struct note *note = note_find(traced, instruction);
	bool is_tail_call = note != NULL && note->is_tail_call;

	if (probe->kinds != 0 && !foreign_instruction(probe->ir, instruction)) {
		probe_operands(probe);
		probe_sync_after(probe);
		probe_region(probe);
		probe_accesses(probe);
		/* The block from strdup() exists before it is written. */
		probe_allocation(probe);
		probe_libc(probe);
		probe_select(probe);
		probe_sync_before(probe);
	}
	traced->has_assembly |= LLVMIsACallBrInst(instruction) ||
	    (ir_is_call(instruction) &&
		LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)));
	if (is_tail_call || call_may_log(instruction)) {
		probe_call(traced, block, instruction);
		probe_boundary(probe);
	}
	if (is_tail_call || LLVMIsAReturnInst(instruction) ||
	    LLVMIsAResumeInst(instruction))
		probe_exit(traced, instruction);
}

static LLVMValueRef
place_after(const struct traced_function *traced, LLVMValueRef instruction)
{
	const struct note *note = note_find(traced, instruction);
	LLVMValueRef next = LLVMGetNextInstruction(instruction);

	if (note != NULL && note->is_tail_call)
		return NULL;
	if (ir_is_call(instruction) && call_never_returns(instruction))
		return NULL;
	if (LLVMIsAInvokeInst(instruction))
		return ir_block_start(LLVMGetNormalDest(instruction));
	if (LLVMIsAPHINode(instruction))
		return ir_block_start(LLVMGetInstructionParent(instruction));
	return next;
}

/* Lists the program's instructions, before probing builds others among them. */
static GArray *
list_probes(struct traced_function *traced)
{
	GArray *probes = g_array_new(false, false, sizeof(struct probe));
	LLVMValueRef start = function_start(traced->function);

	FOR_EACH (struct block, block, traced->cfg.order) {
		FOR_INSTRUCTIONS (instruction, block->ref) {
			struct probe probe = {traced, traced->ir, instruction,
			    place_after(traced, instruction),
			    unit_kinds_of(traced->unit, instruction)};

			if (block->rank == 0 && ir_is_fixed_alloca(instruction))
				probe.next = start;
			g_array_append_val(probes, probe);
			if (probe.next == NULL)
				break;
		}
	}
	return probes;
}

static void
extend_probe(const struct probe *probe, const struct probe_extension *extension,
    uint32_t first_site)
{
	g_autoptr(GPtrArray) calls = g_ptr_array_new();

	extension->after(probe, first_site, calls);
	FOR_EACH (struct LLVMOpaqueValue, call, calls)
		probe_call(probe->traced,
		    cfg_block(
			&probe->traced->cfg, LLVMGetInstructionParent(call)),
		    call);
	extension->finish(probe, first_site);
}

void
probe_function(
    struct traced_function *traced, const struct probe_extension *extension)
{
	boundary_add_loggers(traced);
	g_autoptr(GArray) probes = list_probes(traced);
	g_autoptr(GHashTable) loads = g_hash_table_new(NULL, NULL);

	probe_entry(traced);
	probe_parameters(traced, function_start(traced->function));
	for (unsigned i = 0; i < probes->len; i++) {
		const struct probe *probe =
		    &g_array_index(probes, struct probe, i);

		if (extension != NULL)
			extension->before(probe);
		uint32_t first_site = plan_count(traced->plan, PLAN_SITES);

		probe_instruction(probe,
		    cfg_block(&traced->cfg,
			LLVMGetInstructionParent(probe->instruction)));
		link_to_bases(traced, probe->instruction, first_site, loads);
		if (extension != NULL)
			extend_probe(probe, extension, first_site);
	}
}
