#include <string.h>

#include "access/foreign.h"
#include "ir/arguments.h"
#include "libc/libc_call.h"
#include "record/dataflow/bounds.h"
#include "record/dataflow/flows.h"
#include "record/dataflow/sources.h"
#include "record/probe/notes.h"

/* The phis of an interpreter's dispatch loop would take too many rows. */
#define PHI_ENTRIES_MAX 8

struct flow_writer {
	struct traced_function *traced;
	struct base_finder bases;
	GArray *rows;
	GPtrArray *phis; /* In order of their numbers. */
	/* These map an instruction or an argument to a number, plus one. */
	GHashTable *numbers; /* Its site, or its own number. */
	GHashTable *blocks;  /* The site that allocates what it points to. */
};

static struct plan_site *
site_row(const struct flow_writer *writer, uint32_t site)
{
	return plan_row(writer->traced->plan, PLAN_SITES, site);
}

static void
set_number(GHashTable *table, LLVMValueRef value, uint32_t number)
{
	g_hash_table_insert(table, value, GUINT_TO_POINTER(number + 1));
}

/* PLAN_NONE if it has none. */
static uint32_t
number_in(GHashTable *table, LLVMValueRef value)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(table, value)) - 1;
}

static void
add_row(struct flow_writer *writer, struct plan_flow row, LLVMValueRef from)
{
	row.source = LLVMIsAArgument(from) ? MT_FROM_ARGUMENT :
	    LLVMIsAPHINode(from)	   ? MT_FROM_PHI :
					     MT_FROM_SITE;
	if (row.from != PLAN_NONE && row.site != PLAN_NONE)
		g_array_append_val(writer->rows, row);
}

static void
add_value(struct flow_writer *writer, struct plan_flow row, LLVMValueRef value)
{
	struct sources sources = sources_of(value);

	/* The debugger's `why` shows all that a value was computed from. */
	if ((writer->traced->kinds & MT_TRACE_STATE) != 0 &&
	    row.use != MT_FLOW_ADDRESS && row.use != MT_FLOW_CONDITION)
		sources_add_possible(&sources, value);
	for (unsigned i = 0; i < sources.count; i++) {
		LLVMValueRef from = sources.items[i].value;

		if (LLVMIsAPHINode(from) &&
		    LLVMCountIncoming(from) <= PHI_ENTRIES_MAX &&
		    !g_hash_table_contains(writer->numbers, from)) {
			set_number(writer->numbers, from, writer->phis->len);
			g_ptr_array_add(writer->phis, from);
		}
		row.from = number_in(writer->numbers, from);
		row.way = sources.items[i].way;
		add_row(writer, row, from);
	}
}

/* Only arguments, new blocks and calls' results can bring their bounds. */
static void
add_base(struct flow_writer *writer, struct plan_flow row, LLVMValueRef base)
{
	if (base == NULL || LLVMIsALoadInst(base))
		return;
	row.from = number_in(writer->blocks, base);
	if (row.from == PLAN_NONE)
		row.from = number_in(writer->numbers, base);
	add_row(writer, row, base);
}

/* Puts the event in at `index` among the actions before an instruction. */
static uint32_t
insert_bound(struct flow_writer *writer, LLVMValueRef before, unsigned index,
    struct plan_site row, LLVMValueRef start, LLVMValueRef size)
{
	uint32_t site = note_event(writer->traced, before, &row, start, size);
	GArray *actions = note_find(writer->traced, before)->actions;
	struct action action =
	    g_array_index(actions, struct action, actions->len - 1);

	g_array_set_size(actions, actions->len - 1);
	g_array_insert_val(actions, MIN(index, actions->len), action);
	return site;
}

static uint32_t
note_bound(struct flow_writer *writer, LLVMValueRef before, unsigned index,
    unsigned code, struct bound bound)
{
	struct plan_site row = traced_site(writer->traced, MT_BOUND, before);

	row.code = code;
	row.provenance = bound.provenance;
	return insert_bound(writer, before, index, row, bound.start,
	    ir_i64(writer->traced->ir, bound.size));
}

static bool
handles_strings(const char *name)
{
	return strstr(name, "str") != NULL || strstr(name, "printf") != NULL ||
	    strstr(name, "stp") != NULL || strstr(name, "gets") != NULL ||
	    strstr(name, "puts") != NULL;
}

/*
 * Whether a range could run on past its member by mistake. A memcpy() of a
 * constant length may be stores that were merged, and one with a moving start
 * is likely to be filling a stream, so neither counts.
 */
static bool
is_open_ended(const struct pointer_use *use, const char *name)
{
	return use->is_string ||
	    (strstr(name, "mem") != NULL && !LLVMIsConstant(use->size) &&
		use->base->value != NULL && !use->base->varies);
}

/* Returns how many actions it has put before the access. */
static unsigned
describe_access(struct flow_writer *writer, LLVMValueRef instruction,
    unsigned index, struct action access)
{
	struct plan_site *row = site_row(writer, access.site);
	const char *name =
	    plan_row(writer->traced->plan, PLAN_STRINGS, row->name);
	struct pointer_base base =
	    base_find(&writer->bases, access.uses[0].value);
	bool is_range = strcmp(name, "load") != 0 && strcmp(name, "store") != 0;
	struct pointer_use use = {access.uses[0].value, access.uses[1].value,
	    instruction, &base, is_range, handles_strings(name),
	    row->type != PLAN_NONE};
	struct bound bound = bound_find(&writer->bases, writer->traced, &use);

	if (base_is_private(&writer->bases, base.value))
		row->provenance |= MT_PRIVATE;
	if (!is_range && row->kind == MT_LOAD && LLVMIsALoadInst(instruction) &&
	    load_may_be_speculated(writer->traced->function, instruction))
		row->provenance |= MT_SPECULATED;
	if (is_range && row->kind == MT_STORE &&
	    !(bound.provenance & MT_MEMBER_BOUND) && is_open_ended(&use, name))
		row->provenance |= MT_OPEN_ENDED;
	if (bound.start != NULL)
		row->provenance |= MT_BOUNDED;
	else if (base.is_fixed && base.varies && !LLVMIsConstant(base.value))
		row->provenance |= MT_WALKS;
	add_value(writer,
	    (struct plan_flow){.site = access.site, .use = MT_FLOW_ADDRESS},
	    use.pointer);
	if (bound.start == NULL)
		add_base(writer,
		    (struct plan_flow){
			.site = access.site, .use = MT_FLOW_BASE},
		    base.value);
	else
		note_bound(
		    writer, instruction, index, MT_BOUND_OF_ACCESS, bound);
	return bound.start != NULL;
}

static bool
is_access(const struct flow_writer *writer, const struct action *action)
{
	if (action->kind != ACTION_EVENT || action->op != OP_EVENT ||
	    action->uses[0].value == NULL || action->uses[1].value == NULL)
		return false;
	uint32_t kind = site_row(writer, action->site)->kind;

	return kind == MT_LOAD || kind == MT_STORE;
}

static void
describe_argument(
    struct flow_writer *writer, LLVMValueRef call, uint32_t site, unsigned n)
{
	LLVMValueRef argument = LLVMGetOperand(call, n);
	struct plan_flow row = {
	    .site = site, .index = n, .use = MT_FLOW_ARGUMENT};

	add_value(writer, row, argument);
	/* A library function's ranges have bounds of their own. */
	if (n >= MT_BOUND_ARGUMENTS ||
	    LLVMTypeOf(argument) != writer->traced->ir->ptr ||
	    *ir_callee_name(call) == '\0' || libc_row_of(call) != NULL ||
	    argument_has_attribute(call, n + 1, "byval") ||
	    foreign_is_error_slot(call, n))
		return;
	struct pointer_base base = base_find(&writer->bases, argument);
	struct bound bound = bound_find(&writer->bases, writer->traced,
	    &(struct pointer_use){
		.pointer = argument, .before = call, .base = &base});

	row.use = MT_FLOW_ARGUMENT_BASE;
	if (bound.start == NULL) {
		add_base(writer, row, base.value);
		return;
	}
	row.from = note_bound(writer, call, UINT_MAX, n, bound);
	add_row(writer, row, call);
}

/* Assembly that is given an address may store there without an event. */
static bool
may_write_unseen(const struct ir *ir, LLVMValueRef call)
{
	LLVMValueRef callee = LLVMGetCalledValue(call);
	size_t length = 0;

	if (LLVMIsAInlineAsm(callee))
		LLVMGetInlineAsmAsmString(callee, &length);
	for (unsigned i = 0; length != 0 && i < LLVMGetNumArgOperands(call);
	    i++)
		if (LLVMTypeOf(LLVMGetOperand(call, i)) == ir->ptr ||
		    LLVMIsAPtrToIntInst(LLVMGetOperand(call, i)))
			return true;
	return false;
}

/*
 * A call through a pointer may allocate. Its block is uninitialised only if the
 * callee turns out to be malloc(), so the code compares the two.
 */
static void
note_if_malloc(struct flow_writer *writer, LLVMValueRef call)
{
	struct ir *ir = writer->traced->ir;
	LLVMValueRef callee = LLVMGetCalledValue(call);
	LLVMTypeRef type = LLVMFunctionType(ir->ptr, &ir->i64, 1, false);

	if (LLVMIsConstant(callee) || LLVMIsAInlineAsm(callee) ||
	    LLVMTypeOf(callee) != ir->ptr ||
	    LLVMGetCalledFunctionType(call) != type ||
	    !(writer->traced->kinds & MT_TRACE_ALLOC))
		return;
	LLVMValueRef malloc = LLVMGetNamedFunction(ir->module, "malloc");
	struct plan_site row = traced_site(writer->traced, MT_BOUND, call);

	if (malloc == NULL) {
		malloc = LLVMAddFunction(ir->module, "malloc", type);
		LLVMSetLinkage(malloc, LLVMExternalWeakLinkage);
	}
	row.code = MT_BOUND_OF_MALLOC;
	ir_before(ir, call);
	insert_bound(writer, call, UINT_MAX, row, NULL,
	    ir_select(ir,
		LLVMBuildICmp(ir->builder, LLVMIntEQ, callee, malloc, ""),
		ir_i64(ir, 1), ir_i64(ir, 0)));
}

static void
describe_instruction(struct flow_writer *writer, LLVMValueRef instruction)
{
	const struct note *note = note_find(writer->traced, instruction);
	uint32_t site = number_in(writer->numbers, instruction);

	for (unsigned i = 0; note != NULL && i < note->actions->len; i++) {
		struct action action =
		    g_array_index(note->actions, struct action, i);

		if (is_access(writer, &action))
			i += describe_access(writer, instruction, i, action);
	}
	if (site != PLAN_NONE && LLVMIsAStoreInst(instruction))
		add_value(writer,
		    (struct plan_flow){.site = site, .use = MT_FLOW_STORED},
		    LLVMGetOperand(instruction, 0));
	if (!ir_is_call(instruction) ||
	    ir_is_own(writer->traced->ir, instruction))
		return;
	/* A tail call has no frame left to take values from. */
	for (unsigned n = 0; site != PLAN_NONE && !note->is_tail_call &&
	    n < LLVMGetNumArgOperands(instruction);
	    n++)
		describe_argument(writer, instruction, site, n);
	if (site != PLAN_NONE)
		note_if_malloc(writer, instruction);
	if (may_write_unseen(writer->traced->ir, instruction))
		note_bound(writer, instruction, UINT_MAX, MT_BOUND_OF_ACCESS,
		    (struct bound){NULL, 1, MT_NO_BOUND});
}

static void
describe_terminator(struct flow_writer *writer, const struct block *block)
{
	LLVMValueRef last = block_terminator(block);
	const struct note *note = note_find(writer->traced, last);

	if (LLVMIsAReturnInst(last) && LLVMGetNumOperands(last) == 1 &&
	    note != NULL && note->exit_site != 0) {
		struct plan_flow row = {
		    .site = note->exit_site, .use = MT_FLOW_RESULT};

		add_value(writer, row, LLVMGetOperand(last, 0));
		row.use = MT_FLOW_RESULT_BASE;
		add_base(writer, row,
		    base_find(&writer->bases, LLVMGetOperand(last, 0)).value);
	} else if (block->exits->len > 1 &&
	    (LLVMIsABranchInst(last) || LLVMIsASwitchInst(last))) {
		add_value(writer,
		    (struct plan_flow){
			.site = ((struct edge *)block->exits->pdata[0])->site,
			.use = MT_FLOW_CONDITION},
		    LLVMIsABranchInst(last) ? LLVMGetCondition(last) :
					      LLVMGetOperand(last, 0));
	}
}

/* A block that was put on an edge has no event; the edge into it does. */
static uint32_t
site_of_edge(const struct edge *edge)
{
	if (edge->site == PLAN_NONE && edge->from->entries->len == 1 &&
	    edge->from->exits->len == 1)
		edge = edge->from->entries->pdata[0];
	return edge->site;
}

static void
describe_phi(struct flow_writer *writer, uint32_t number)
{
	LLVMValueRef phi = writer->phis->pdata[number];
	const struct block *block =
	    cfg_block(&writer->traced->cfg, LLVMGetInstructionParent(phi));

	FOR_EACH (struct edge, edge, block->entries)
		add_value(writer,
		    (struct plan_flow){.site = site_of_edge(edge),
			.index = number,
			.use = MT_FLOW_PHI},
		    edge_incoming(edge, phi));
}

static void
note_dynamic_alloca(struct flow_writer *writer, LLVMValueRef alloca)
{
	struct ir *ir = writer->traced->ir;
	LLVMValueRef next = LLVMGetNextInstruction(alloca);
	struct plan_site row = traced_site(writer->traced, MT_BOUND, alloca);

	ir_before(ir, alloca);
	LLVMValueRef size = ir_arithmetic(ir, LLVMMul,
	    LLVMGetOperand(alloca, 0),
	    ir_i64(ir,
		LLVMABISizeOfType(ir->layout, LLVMGetAllocatedType(alloca))));

	row.code = MT_BOUND_OF_ALLOCA;
	set_number(writer->blocks, alloca,
	    insert_bound(writer, next, 0, row, alloca, size));
}

/* Of the events noted before an instruction, the last that fits is its own. */
static void
number_instruction(struct flow_writer *writer, LLVMValueRef instruction)
{
	const struct note *note = note_find(writer->traced, instruction);
	bool is_store = LLVMIsAStoreInst(instruction) != NULL;

	if (LLVMIsAAllocaInst(instruction) &&
	    !ir_is_fixed_alloca(instruction) &&
	    LLVMTypeOf(instruction) == writer->traced->ir->ptr &&
	    (unit_kinds_of(writer->traced->unit, instruction) & MT_TRACE_MEM))
		note_dynamic_alloca(writer, instruction);
	if (note != NULL && note->call_site != 0)
		set_number(writer->numbers, instruction, note->call_site);
	for (unsigned i = 0; note != NULL && i < note->actions->len; i++) {
		const struct action *action =
		    &g_array_index(note->actions, struct action, i);
		LLVMValueRef address = action->uses[0].value;

		if (action->kind != ACTION_EVENT || address == NULL)
			continue;
		uint32_t kind = site_row(writer, action->site)->kind;

		if (kind == MT_ALLOC)
			set_number(writer->blocks, address, action->site);
		else if ((is_store || LLVMIsALoadInst(instruction)) &&
		    kind == (is_store ? MT_STORE : MT_LOAD) &&
		    address == LLVMGetOperand(instruction, is_store))
			set_number(writer->numbers, instruction, action->site);
	}
}

static int
compare_rows(const void *left, const void *right)
{
	const struct plan_flow *a = left, *b = right;

	return (a->site > b->site) - (a->site < b->site);
}

static void
describe_function(struct flow_writer *writer)
{
	struct traced_function *traced = writer->traced;
	uint32_t count = 0;

	for (LLVMValueRef argument = LLVMGetFirstParam(traced->function);
	    argument != NULL; argument = LLVMGetNextParam(argument))
		set_number(writer->numbers, argument, count++);
	FOR_EACH (struct block, block, traced->cfg.order)
		FOR_INSTRUCTIONS (instruction, block->ref)
			number_instruction(writer, instruction);
	FOR_EACH (struct block, block, traced->cfg.order) {
		FOR_INSTRUCTIONS (instruction, block->ref)
			describe_instruction(writer, instruction);
		describe_terminator(writer, block);
	}
	for (uint32_t i = 0; i < writer->phis->len; i++)
		describe_phi(writer, i);
}

void
flows_write(struct traced_function *traced)
{
	if (!(traced->kinds & MT_TRACE_MEM))
		return;
	g_autoptr(GArray) rows =
	    g_array_new(false, false, sizeof(struct plan_flow));
	g_autoptr(GPtrArray) phis = g_ptr_array_new();
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
	struct flow_writer writer = {traced, {0}, rows, phis, numbers, blocks};

	base_finder_init(&writer.bases, traced);
	describe_function(&writer);
	base_finder_dispose(&writer.bases);
	g_array_sort(rows, compare_rows);
	for (unsigned i = 0; i < rows->len; i++)
		plan_add(traced->plan, PLAN_FLOWS,
		    &g_array_index(rows, struct plan_flow, i));
}
