#include "record/probe/probe_boundary.h"

#include <sys/mman.h>

#include "access/foreign.h"
#include "libc/allocators.h"
#include "libc/ranges.h"
#include "record/heap/sources.h"
#include "record/probe/probe_alloc.h"
#include "record/probe/probe_libc.h"

static LLVMValueRef
log_mapping(struct ir *ir, LLVMValueRef call, const struct libc_block *block)
{
	LLVMValueRef flags = libc_argument(call, block->flags);
	LLVMValueRef file = libc_argument(call, block->file);

	if (LLVMTypeOf(flags) != ir->i32 || LLVMTypeOf(file) != ir->i32 ||
	    (LLVMIsAConstantInt(flags) &&
		(LLVMConstIntGetZExtValue(flags) &
		    (MAP_ANONYMOUS | MAP_SHARED)) == MAP_ANONYMOUS))
		return NULL;
	ir_before(ir, call);
	return ir_call_runtime(ir, "__mtcc_log_mapping", ir->void_type,
	    (LLVMValueRef[]){flags, file}, 2);
}

static void
add_logger(struct traced_function *traced, LLVMValueRef call)
{
	const struct libc_function *row = libc_row_of(call);
	unsigned kinds = row != NULL ? unit_kinds_of(traced->unit, call) : 0;
	enum mt_kind kind = MT_REGION;
	LLVMValueRef logger = NULL;

	if ((kinds & MT_TRACE_ALLOC) && row->block.file != 0)
		logger = log_mapping(traced->ir, call, &row->block);
	else if ((kinds & MT_TRACE_LIBC) && libc_is_probed(call) &&
	    !foreign_instruction(traced->ir, call))
		logger = ranges_build_logger(traced->ir, call, row, &kind);
	if (logger != NULL) {
		note_at(traced, logger)->logs_for = call;
		note_at(traced, logger)->logged_kind = kind;
	}
}

void
boundary_add_loggers(struct traced_function *traced)
{
	FOR_EACH (struct block, block, traced->cfg.order)
		FOR_INSTRUCTIONS (instruction, block->ref)
			if (ir_is_call(instruction))
				add_logger(traced, instruction);
}

static void
add_logged_site(struct traced_function *traced, const struct note *note)
{
	struct plan_site site =
	    traced_site(traced, note->logged_kind, note->logs_for);

	site.family = note->logged_kind == MT_REGION ? MT_MAPPED_FILE : 0;
	site.effects = MT_INNER;
	plan_add(traced->plan, PLAN_SITES, &site);
}

static bool
is_of_mtcc(const char *name)
{
	return g_str_has_prefix(name, "__mtcc_") ||
	    g_str_has_prefix(name, "mtcc_");
}

static bool
may_be_untraced(const struct unit *unit, LLVMValueRef call)
{
	LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));

	if (callee == NULL)
		return !LLVMIsAInlineAsm(LLVMGetCalledValue(call));
	return !is_of_mtcc(ir_name(callee)) &&
	    unit_may_not_record(unit, callee, ~MT_TRACE_PC);
}

static bool
may_be_written(const struct ir *ir, LLVMValueRef argument)
{
	return LLVMTypeOf(argument) == ir->ptr &&
	    !LLVMIsAConstantPointerNull(argument) &&
	    !LLVMIsAFunction(argument) &&
	    !(LLVMIsAGlobalVariable(argument) &&
		LLVMIsGlobalConstant(argument));
}

/*
 * Most calls that leave a unit stay in traced code. So by default, pointers are
 * logged only for the library functions that the table does not describe fully.
 */
static bool
logs_pointers(const struct probe *probe)
{
	const struct libc_function *row =
	    libc_find(ir_callee_name(probe->instruction));

	if (row == NULL || (row->effects & LIBC_GUESSED))
		return (probe->kinds & MT_TRACE_VALUE) != 0;
	return (row->effects & LIBC_OPAQUE) && (probe->kinds & MT_TRACE_LIBC);
}

/* Returns what it has found out, as enum mt_effect. */
static unsigned
note_pointers(const struct probe *probe)
{
	LLVMValueRef call = probe->instruction;
	unsigned effects = logs_pointers(probe) ? MT_LOGS_POINTERS : 0;

	for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
		if (!may_be_written(probe->ir, LLVMGetOperand(call, i)) ||
		    foreign_is_error_slot(call, i))
			continue;
		effects |= MT_HANDS_POINTERS;
		if (!(effects & MT_LOGS_POINTERS))
			break;
		struct plan_site site =
		    traced_site(probe->traced, MT_REGION, call);

		site.family = MT_HANDED;
		note_event(
		    probe->traced, call, &site, LLVMGetOperand(call, i), NULL);
	}
	return effects;
}

void
probe_boundary(const struct probe *probe)
{
	struct traced_function *traced = probe->traced;
	LLVMValueRef call = probe->instruction;
	const struct note *note = note_at(traced, call);
	struct plan_site *site =
	    plan_row(traced->plan, PLAN_SITES, note->call_site);

	if (note->logs_for != NULL) {
		add_logged_site(traced, note);
		return;
	}
	if (LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ||
	    LLVMIsAIntrinsicInst(call) || is_of_mtcc(ir_callee_name(call)) ||
	    ir_is_own(probe->ir, call) ||
	    foreign_instruction(probe->ir, call)) {
		site->flags |= SITE_INTERNAL;
		return;
	}
	if (probe->kinds & MT_TRACE_ALLOC) {
		sources_of_arguments(traced, call, site);
		describe_result(traced, call, site);
	}
	if (!may_be_untraced(traced->unit, call))
		return;
	if (g_str_has_prefix(ir_callee_name(call), "_Z"))
		site->text = plan_string(traced->plan,
		    positions_demangle(
			traced->unit->positions, ir_callee_name(call)));
	if (probe->kinds & MT_TRACE_ALLOC)
		probe_inner_blocks(probe);
	unsigned effects = note_pointers(probe);

	site = plan_row(traced->plan, PLAN_SITES, note->call_site);
	site->effects |= effects;
}
