#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>

#include "ir/printer.h"
#include "record/function/blocks.h"
#include "record/function/calls.h"
#include "record/plan/plan_writer.h"

#define LABEL_LENGTH_MAX 80

static guint
line_hash(gconstpointer key)
{
	const struct position *position = key;

	return g_direct_hash(position->file) + position->line;
}

static gboolean
line_equal(gconstpointer a, gconstpointer b)
{
	const struct position *x = a, *y = b;

	return x->file == y->file && x->line == y->line &&
	    x->inlined_at == y->inlined_at;
}

static bool
has_line(LLVMValueRef instruction)
{
	LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);

	return location != NULL && LLVMDILocationGetLine(location) != 0;
}

/* A line counts as run when code that was inlined from a call on it runs. */
static void
write_lines(struct traced_function *traced, const struct block *block)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(line_hash, line_equal);

	FOR_INSTRUCTIONS (instruction, block->ref) {
		if (!has_line(instruction) ||
		    ir_is_own(traced->ir, instruction))
			continue;
		for (const struct position *position =
			 position_of(traced->unit->positions, instruction);
		    position != NULL &&
		    g_hash_table_add(seen, (void *)position);
		    position = position->inlined_at)
			plan_add(traced->plan, PLAN_LINES,
			    &(uint32_t){plan_position(traced->plan, position)});
	}
}

static bool
makes_code(LLVMValueRef instruction)
{
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMPHI:
	case LLVMBitCast:
	case LLVMPtrToInt:
	case LLVMIntToPtr:
	case LLVMFreeze:
	case LLVMUnreachable:
		return false;
	case LLVMAlloca:
		return LLVMIsAConstant(LLVMGetOperand(instruction, 0)) == NULL;
	default:
		return !call_is_hint(instruction);
	}
}

/* An instruction with no line is charged to the line before it. */
static void
write_costs(struct traced_function *traced, const struct block *block)
{
	g_autoptr(GHashTable) by_line = g_hash_table_new(line_hash, line_equal);
	g_autoptr(GPtrArray) costs = g_ptr_array_new_with_free_func(g_free);
	const struct position *position =
	    position_of_block(traced->unit->positions, block->ref);

	FOR_INSTRUCTIONS (instruction, block->ref) {
		if (ir_is_own(traced->ir, instruction) ||
		    !makes_code(instruction))
			continue;
		if (has_line(instruction))
			position =
			    position_of(traced->unit->positions, instruction);

		struct plan_cost *cost = g_hash_table_lookup(by_line, position);

		if (cost == NULL) {
			cost = g_new(struct plan_cost, 1);
			*cost = (struct plan_cost){block->number,
			    plan_position(traced->plan, position), 0};
			g_hash_table_insert(by_line, (void *)position, cost);
			g_ptr_array_add(costs, cost);
		}
		cost->instructions++;
	}
	for (unsigned i = 0; i < costs->len; i++)
		plan_add(traced->plan, PLAN_COSTS, costs->pdata[i]);
}

static char *
name_of(struct traced_function *traced, LLVMBasicBlockRef block)
{
	if (*LLVMGetBasicBlockName(block) != '\0')
		return g_strdup(LLVMGetBasicBlockName(block));
	if (traced->value_numbers == NULL)
		traced->value_numbers = printer_number_values(
		    traced->ir, LLVMGetBasicBlockParent(block));
	return printer_block_label(block, traced->value_numbers);
}

static void
write_block(struct traced_function *traced, const struct block *block)
{
	g_autofree char *name = name_of(traced, block->ref);
	struct plan_block row = {
	    .name = plan_string(traced->plan, name),
	    .first_line = plan_count(traced->plan, PLAN_LINES),
	};

	row.position = plan_position(traced->plan,
	    position_of_block(traced->unit->positions, block->ref));
	write_lines(traced, block);
	row.line_count = plan_count(traced->plan, PLAN_LINES) - row.first_line;
	plan_add(traced->plan, PLAN_BLOCKS, &row);
}

static LLVMValueRef
case_value(LLVMValueRef terminator, unsigned successor)
{
#if LLVM_VERSION_MAJOR >= 22
	return LLVMGetSwitchCaseValue(terminator, successor);
#else
	return LLVMGetOperand(terminator, 2 * successor);
#endif
}

/*
 * A case's value is shown as signed only if it is as wide as an int. The
 * optimiser makes the narrower ones, usually from unsigned values.
 */
static void
append_case(GString *label, LLVMValueRef value)
{
	unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(value));

	if (bits < 32)
		g_string_append_printf(
		    label, "%llu", LLVMConstIntGetZExtValue(value));
	else if (bits <= 64)
		g_string_append_printf(
		    label, "%lld", LLVMConstIntGetSExtValue(value));
}

static void
extend_label(GString *label, LLVMValueRef terminator, unsigned successor)
{
	if (LLVMIsAInvokeInst(terminator)) {
		g_string_assign(label, successor == 0 ? "" : "unwind");
	} else if (LLVMIsABranchInst(terminator)) {
		g_string_assign(label, successor == 0 ? "true" : "false");
	} else if (!LLVMIsASwitchInst(terminator)) {
		g_string_assign(label, "goto");
	} else if (successor == 0) {
		g_string_assign(label, "default");
	} else if (label->len < LABEL_LENGTH_MAX) {
		LLVMValueRef value = case_value(terminator, successor);

		g_string_append(label, label->len == 0 ? "case " : ", ");
		append_case(label, value);
	} else if (!g_str_has_suffix(label->str, "...")) {
		g_string_append(label, ", ...");
	}
}

static void
label_free(void *label)
{
	g_string_free(label, true);
}

/* Maps each successor to its label, such as "true" or "case 1, 2". */
static GHashTable *
label_exits(const struct block *block)
{
	GHashTable *labels =
	    g_hash_table_new_full(NULL, NULL, NULL, label_free);
	LLVMValueRef terminator = block_terminator(block);

	for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
		LLVMBasicBlockRef to = LLVMGetSuccessor(terminator, i);
		GString *label = g_hash_table_lookup(labels, to);

		if (label == NULL)
			g_hash_table_insert(
			    labels, to, label = g_string_new(""));
		if (block->exits->len > 1)
			extend_label(label, terminator, i);
	}
	return labels;
}

static void
write_edges(struct traced_function *traced, const struct block *block)
{
	LLVMValueRef terminator = block_terminator(block);
	bool is_own = ir_is_own(traced->ir, terminator);
	unsigned kinds =
	    is_own ? traced->kinds : unit_kinds_of(traced->unit, terminator);
	bool chooses = !is_own && !LLVMIsAInvokeInst(terminator) &&
	    (LLVMGetNumSuccessors(terminator) > 1 ||
		LLVMIsAIndirectBrInst(terminator));

	if ((kinds & (MT_TRACE_BRANCH | MT_TRACE_COUNTS)) == 0)
		return;
	g_autoptr(GHashTable) labels = label_exits(block);
	struct plan_site site =
	    traced_site(traced, chooses ? MT_BRANCH : MT_JUMP, terminator);

	FOR_EACH (struct edge, edge, block->exits) {
		GString *label = g_hash_table_lookup(labels, edge->to->ref);

		site.edge = plan_count(traced->plan, PLAN_EDGES);
		edge->site = plan_add(traced->plan, PLAN_SITES, &site);
		plan_add(traced->plan, PLAN_EDGES,
		    &(struct plan_edge){block->number, edge->to->number,
			plan_string(traced->plan, label->str), edge->site});
	}
}

void
blocks_write(struct traced_function *traced)
{
	struct plan_site entry = traced_site(traced, MT_ENTER, NULL);

	if ((traced->kinds & (MT_TRACE_CALL | MT_TRACE_COUNTS)) == 0)
		entry.flags = SITE_SILENT;
	plan_add(traced->plan, PLAN_SITES, &entry);
	FOR_EACH (struct block, block, traced->cfg.blocks) {
		write_block(traced, block);
		write_costs(traced, block);
		write_edges(traced, block);
	}
}
