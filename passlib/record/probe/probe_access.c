#include "record/probe/probe_access.h"
#include "access/access.h"
#include "access/pc.h"
#include "record/function/loops.h"
#include "record/function/symbols.h"
#include "record/plan/plan_writer.h"

static uint32_t
pc_symbol(const struct probe *probe, const struct access *access)
{
	if (!(probe->kinds & MT_TRACE_PC))
		return PLAN_NONE;
	LLVMValueRef label =
	    pc_label(probe->ir, probe->instruction, access->is_write);

	return label == NULL ? PLAN_NONE :
			       symbol_add_label(probe->traced, label);
}

static struct plan_site
access_site(const struct probe *probe, const struct access *access)
{
	struct plan_site site = traced_site(probe->traced,
	    access->is_write ? MT_STORE : MT_LOAD, probe->instruction);
	const struct access_type *type = g_hash_table_lookup(
	    probe->traced->access_types, probe->instruction);

	site.flags = access->is_atomic ? SITE_ATOMIC : 0;
	if (loop_store_is_step(probe->traced, probe->instruction))
		site.flags |= SITE_STEP;
	site.pc = pc_symbol(probe, access);
	if (type != NULL) {
		site.type = type->type;
		site.type_offset = type->offset;
	}
	return site;
}

static void
note_lanes(const struct probe *probe, const struct access *access,
    unsigned first, unsigned count)
{
	static const enum plan_op ops[] = {
	    [ACCESS_MASKED] = OP_MASKED,
	    [ACCESS_SCATTERED] = OP_SCATTERED,
	    [ACCESS_PACKED] = OP_PACKED,
	};
	struct traced_function *traced = probe->traced;
	struct ir *ir = probe->ir;
	struct plan_site row = access_site(probe, access);
	struct action event = {
	    .kind = ACTION_EVENT,
	    .op = ops[access->shape],
	    .site = plan_add(traced->plan, PLAN_SITES, &row),
	    .lanes = count,
	    .uses[1].value = access->size,
	};

	ir_before(ir, probe->instruction);
	event.uses[2].value = ir_own(ir,
	    LLVMBuildBitCast(ir->builder,
		ir_shuffle(ir, access->mask, access->mask, first, count),
		LLVMIntTypeInContext(ir->context, count), ""));
	if (access->shape != ACCESS_SCATTERED)
		event.uses[0].value = ir_offset(ir, access->address,
		    first * LLVMConstIntGetZExtValue(access->size));
	note_action(traced, probe->instruction, event);
	if (access->shape == ACCESS_SCATTERED)
		note_field(traced, probe->instruction, event.site,
		    ROLE_POINTERS,
		    ir_shuffle(
			ir, access->address, access->address, first, count));
	if (access->value == NULL || probe->next == NULL)
		return;
	ir_before(ir, probe->next);
	note_field(traced, probe->next, event.site, ROLE_RESULT,
	    ir_shuffle(ir, access->value, access->value, first, count));
}

/* The event comes first if it can, so that an access that faults is seen. */
static void
note_range(const struct probe *probe, const struct access *access)
{
	struct plan_site row = access_site(probe, access);
	uint32_t site = note_event(probe->traced,
	    access->is_late ? probe->next : probe->instruction, &row,
	    access->address, access->size);

	if (access->value != NULL)
		note_access_value(probe->traced,
		    LLVMIsAStoreInst(probe->instruction) ? probe->instruction :
							   probe->next,
		    site, probe->instruction, access->value);
}

/* The last argument of llvm.prefetch is 1 for data, and 0 for code. */
static void
note_prefetch(const struct probe *probe)
{
	struct ir *ir = probe->ir;
	LLVMValueRef call = probe->instruction;

	if (!g_str_has_prefix(ir_callee_name(call), "llvm.prefetch") ||
	    LLVMIsNull(LLVMGetOperand(call, 3)))
		return;
	struct plan_site row = traced_site(probe->traced, MT_PREFETCH, call);

	ir_before(ir, call);
	note_event(probe->traced, call, &row,
	    access_flat_address(ir, LLVMGetOperand(call, 0)), ir_i64(ir, 1));
}

void
probe_accesses(const struct probe *probe)
{
	struct access accesses[ACCESS_MAX];
	unsigned count = (probe->kinds & MT_TRACE_MEM) == 0 ?
	    0 :
	    access_describe(probe->ir, probe->instruction,
		probe->kinds & MT_TRACE_VALUE, accesses);

	if (probe->kinds & MT_TRACE_MEM)
		note_prefetch(probe);
	for (const struct access *access = accesses; access < accesses + count;
	    access++) {
		if (access->is_late && probe->next == NULL)
			continue;
		if (access->shape == ACCESS_RANGE) {
			note_range(probe, access);
			continue;
		}
		unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(access->mask));

		for (unsigned first = 0; first < lanes; first += PLAN_LANES_MAX)
			note_lanes(probe, access, first,
			    MIN(lanes - first, PLAN_LANES_MAX));
	}
	if (LLVMIsAFenceInst(probe->instruction) ||
	    (ir_is_atomic(probe->instruction) &&
		(!(probe->kinds & MT_TRACE_SYNC) ||
		    LLVMIsAStoreInst(probe->instruction))))
		note_stamp(probe->traced, probe->next, STAMP_ORDER);
}
