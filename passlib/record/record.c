/* Chooses the functions to record, and takes each through the stages. */
#include "record/record.h"
#include "ir/function.h"
#include "ir/printer.h"
#include "record/dataflow/flows.h"
#include "record/emit/counts.h"
#include "record/emit/descriptor.h"
#include "record/emit/emit.h"
#include "record/emit/remember.h"
#include "record/function/blocks.h"
#include "record/function/calls.h"
#include "record/function/loops.h"
#include "record/function/symbols.h"
#include "record/layout/branches.h"
#include "record/layout/layout.h"
#include "record/layout/liveness.h"
#include "record/layout/tables.h"
#include "record/probe/notes.h"
#include "record/probe/probe.h"
#include "record/probe/tail_calls.h"
#include "record/slice/slice.h"
#include "record/slice/variables.h"
#include "record/standby/standby.h"
#include "record/state/state.h"
#include "target/target.h"

/* These kinds need to know where variables are. */
#define KINDS_WITH_ADDRESSES                                             \
	(MT_TRACE_MEM | MT_TRACE_LIBC | MT_TRACE_SYNC | MT_TRACE_ALLOC | \
	    MT_TRACE_OPERANDS)

/*
 * The callers of these functions record their accesses, so tracing them would
 * count each twice.
 */
static const char recorded_by_callers[] = "memcpy memmove memset";

/*
 * Prologues call these functions, so traced ones would call themselves, or
 * would run before their caller's entry is logged.
 */
static const char called_by_prologues[] =
    "__tls_get_addr __stack_chk_fail __morestack mcount __fentry__";

static void
add_local_callees(GHashTable *set, GPtrArray *pending, LLVMValueRef function)
{
	FOR_BLOCKS (block, function) {
		FOR_INSTRUCTIONS (call, block) {
			LLVMValueRef callee = ir_is_call(call) ?
			    LLVMIsAFunction(LLVMGetCalledValue(call)) :
			    NULL;

			if (callee != NULL && g_hash_table_add(set, callee))
				g_ptr_array_add(pending, callee);
		}
	}
}

/* A function that an ifunc resolver calls may run before there is TLS. */
static GHashTable *
find_early_functions(struct ir *ir)
{
	GHashTable *set = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) pending = g_ptr_array_new();

	for (LLVMValueRef ifunc = LLVMGetFirstGlobalIFunc(ir->module);
	    ifunc != NULL; ifunc = LLVMGetNextGlobalIFunc(ifunc))
		if (LLVMIsAFunction(LLVMGetGlobalIFuncResolver(ifunc)))
			g_ptr_array_add(
			    pending, LLVMGetGlobalIFuncResolver(ifunc));
	for (unsigned i = 0; i < pending->len; i++)
		add_local_callees(set, pending, pending->pdata[i]);
	return set;
}

static bool
can_record(LLVMValueRef function)
{
	return LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage &&
	    LLVMGetFunctionCallConv(function) !=
	    target_of(LLVMGetGlobalParent(function))->interrupt_convention &&
	    !name_is_among(ir_name(function), recorded_by_callers) &&
	    !name_is_among(ir_name(function), called_by_prologues);
}

static unsigned
kinds_within(const struct unit *unit, LLVMValueRef function)
{
	unsigned kinds = 0;

	FOR_BLOCKS (block, function)
		FOR_INSTRUCTIONS (instruction, block)
			kinds |= unit_kinds_of(unit, instruction);
	return kinds;
}

/*
 * Returns the base of the locals' offsets: the slot that holds the frame's
 * token, or else the first local.
 */
static LLVMValueRef
choose_frame(struct traced_function *traced)
{
	struct ir *ir = traced->ir;

	if (!traced->has_token)
		return traced->locals->len > 0 ? traced->locals->pdata[0] :
						 NULL;
	LLVMPositionBuilderBefore(ir->builder,
	    LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(traced->function)));
	LLVMSetCurrentDebugLocation2(ir->builder, NULL);
	return ir_own(ir, LLVMBuildAlloca(ir->builder, ir->i64, ""));
}

static bool
try_layout(struct layout *layout, enum mtpass_logging logging)
{
	layout_clear(layout);
	layout->is_checked = logging == MTPASS_CHECKED;
	layout->slot_count = slice_choose(layout->terms, logging);
	layout_build(layout);
	return layout->slot_count <= PLAN_SLOTS_MAX && liveness_find(layout);
}

static void
emit_function(const struct layout *layout)
{
	struct traced_function *traced = layout->traced;
	struct ir ir = *traced->ir;
	struct emitter emitter = {layout, &ir, descriptor_add(traced, 0), NULL};

	ir.is_last_stage = true;
	standby_note_probes(traced);
	emit_writes(&emitter);
	remember_blocks(traced, emitter.descriptor);
	if (traced->uses != NULL)
		standby_add_plain_body(&emitter);
}

/* Returns the number of slots. */
static uint32_t
log_instrument(struct traced_function *traced)
{
	struct terms terms;
	struct layout layout = {.traced = traced, .terms = &terms};

	branches_prepare(traced);
	standby_note_program(traced);
	probe_function(traced, state_begin_function(traced));
	state_end_function(traced);
	flows_write(traced);
	layout.frame = choose_frame(traced);
	variables_find(traced);
	terms_init(&terms, traced);
	/*
	 * If the slice passes a limit on slots or live values, plain logging is
	 * used, which has none.
	 */
	if (!try_layout(&layout, traced->unit->options->logging))
		try_layout(&layout, MTPASS_PLAIN);
	tables_write(&layout);
	emit_function(&layout);
	layout_clear(&layout);
	terms_dispose(&terms);
	return layout.slot_count;
}

static void
traced_init(
    struct traced_function *traced, struct unit *unit, LLVMValueRef function)
{
	*traced = (struct traced_function){
	    .unit = unit,
	    .ir = unit->ir,
	    .plan = unit->plan,
	    .function = function,
	    .kinds = unit_kinds_of_entry(unit, function),
	    .locals = g_ptr_array_new(),
	    .globals = g_ptr_array_new(),
	    .symbols = g_hash_table_new(NULL, NULL),
	    .access_types = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	    .notes = g_hash_table_new_full(NULL, NULL, NULL, note_free),
	};
	cfg_init(&traced->cfg, function);
}

static void
traced_dispose(struct traced_function *traced)
{
	cfg_dispose(&traced->cfg);
	g_ptr_array_unref(traced->locals);
	g_ptr_array_unref(traced->globals);
	g_hash_table_destroy(traced->symbols);
	g_hash_table_destroy(traced->access_types);
	g_hash_table_destroy(traced->notes);
	g_clear_pointer(&traced->known_loads, g_hash_table_destroy);
	g_clear_pointer(&traced->uses, g_hash_table_destroy);
	g_clear_pointer(&traced->value_numbers, g_hash_table_destroy);
}

static bool
has_alias(LLVMValueRef function)
{
	FOR_USES (use, function)
		if (LLVMIsAGlobalAlias(LLVMGetUser(use)))
			return true;
	return false;
}

static void
record_function(struct unit *unit, LLVMValueRef function, unsigned kinds)
{
	struct traced_function traced;
	struct plan_function row = {
	    .symbol = plan_string(unit->plan, ir_name(function)),
	    .position = plan_position(
		unit->plan, position_of_function(unit->positions, function)),
	    .kinds = kinds,
	    .has_alias = has_alias(function),
	    .slot_count = SLOT_FIRST,
	};

	unit->records_blocks |= (kinds & MT_TRACE_ALLOC) != 0;
	traced_init(&traced, unit, function);
	if (kinds & MT_TRACE_OPERANDS)
		traced.value_numbers =
		    printer_number_values(unit->ir, function);
	function_gather_allocas(unit->ir, function);
	if (kinds & KINDS_WITH_ADDRESSES)
		symbols_find(&traced);
	blocks_write(&traced);
	loops_write(&traced);
	tail_calls_prepare(&traced);
	if ((kinds & ~MT_TRACE_PC) == MT_TRACE_COUNTS)
		counts_instrument(&traced);
	else
		row.slot_count = log_instrument(&traced);
	row.has_token = traced.has_token;
	plan_end_function(unit->plan, row);
	traced_dispose(&traced);
	/*
	 * A copy inlined at link time would have other offsets for its locals.
	 */
	function_forbid_inlining(unit->ir, function);
	ir_add_attribute(unit->ir, function, "noduplicate");
}

/* Any function may now write the log, so none may be merged or dropped. */
static void
allow_for_logging(struct ir *ir, LLVMValueRef function)
{
	if (LLVMGetIntrinsicID(function) != 0)
		return;
	function_admit_side_effects(function);
	if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
		function_forbid_inlining(ir, function);
	FOR_BLOCKS (block, function)
		FOR_INSTRUCTIONS (call, block)
			if (ir_is_call(call) && !LLVMIsAIntrinsicInst(call) &&
			    !LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
				function_admit_side_effects(call);
}

/* Bitcode that was never optimised still has its coroutines in one piece. */
static void
split_coroutines(struct ir *ir)
{
	bool any = false;

	FOR_FUNCTIONS (function, ir->module)
		any |= ir_has_attribute(function, "presplitcoroutine");
	if (any)
		ir_run_passes(ir, "coro-early,cgscc(coro-split),coro-cleanup");
}

static bool
finish_unit(struct unit *unit, GString *error)
{
	if (unit->descriptor == NULL)
		return true;
	g_autoptr(GBytes) plan = plan_pack(unit->plan);

	if (plan == NULL) {
		g_string_assign(error,
		    "its description passes the limit of 1 GiB; split the file, "
		    "or leave functions out with a rule");
		return false;
	}
	descriptor_finish_unit(unit, plan);
	return true;
}

static void
record_functions(struct unit *unit)
{
	g_autoptr(GHashTable) early = find_early_functions(unit->ir);
	g_autoptr(GPtrArray) functions =
	    functions_claim(unit->ir, MARK_RECORDED);

	FOR_EACH (struct LLVMOpaqueValue, function, functions) {
		if (!can_record(function) ||
		    g_hash_table_contains(early, function))
			continue;
		unsigned kinds = unit_kinds_of_entry(unit, function) |
		    kinds_within(unit, function);

		if ((kinds & ~MT_TRACE_PC) != 0)
			record_function(unit, function, kinds);
		calls_add_notices(unit->ir, function);
	}
}

bool
record_module(struct ir *ir, struct positions *positions,
    const struct record_options *options, GString *error)
{
	split_coroutines(ir);
	struct unit unit = {
	    .ir = ir,
	    .positions = positions,
	    .types = types_new(ir),
	    .options = options,
	    .plan = plan_writer_new(),
	    .globals = g_hash_table_new(NULL, NULL),
	    .helpers = g_hash_table_new(NULL, NULL),
	};

	state_begin_unit(&unit);
	record_functions(&unit);
	state_end_unit(&unit);
	if (options->stands_by && unit.descriptor != NULL)
		standby_finish_unit(&unit);
	FOR_FUNCTIONS (function, ir->module)
		allow_for_logging(ir, function);
	bool done = finish_unit(&unit, error);

	g_hash_table_destroy(unit.helpers);
	g_hash_table_destroy(unit.globals);
	plan_writer_free(unit.plan);
	types_free(unit.types);
	return done;
}
