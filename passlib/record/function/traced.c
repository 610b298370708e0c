#include "record/function/traced.h"
#include "ir/printer.h"

unsigned
unit_kinds_of(const struct unit *unit, LLVMValueRef instruction)
{
	if (ir_is_own(unit->ir, instruction))
		return 0;
	return rules_kinds(unit->options->rules,
	    position_of(unit->positions, instruction),
	    printer_opcode_of(instruction), unit->options->kinds);
}

unsigned
unit_kinds_of_entry(const struct unit *unit, LLVMValueRef function)
{
	return rules_kinds(unit->options->rules,
	    position_of_function(unit->positions, function), "",
	    unit->options->kinds);
}

bool
unit_may_not_record(
    const struct unit *unit, LLVMValueRef function, unsigned kinds)
{
	return LLVMGetIntrinsicID(function) == 0 &&
	    (LLVMIsDeclaration(function) ||
		LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage ||
		(unit_kinds_of_entry(unit, function) & kinds) == 0);
}

struct plan_site
traced_site(
    struct traced_function *traced, enum mt_kind kind, LLVMValueRef instruction)
{
	struct positions *positions = traced->unit->positions;
	struct plan_site site = {
	    .kind = kind,
	    .edge = PLAN_NONE,
	    .first_field = plan_count(traced->plan, PLAN_FIELDS),
	    .type = PLAN_NONE,
	    .address_from = PLAN_NONE,
	    .pc = PLAN_NONE,
	};

	if (instruction == NULL) {
		site.position = plan_position(traced->plan,
		    position_of_function(positions, traced->function));
		return site;
	}
	const char *name = ir_callee_name(instruction);

	site.position =
	    plan_position(traced->plan, position_of(positions, instruction));
	site.block =
	    cfg_block(&traced->cfg, LLVMGetInstructionParent(instruction))
		->number;
	site.name = plan_string(traced->plan,
	    *name != '\0' ? name : printer_opcode_of(instruction));
	return site;
}

enum instruction_use
traced_use_of(const struct traced_function *traced, LLVMValueRef instruction)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(traced->uses, instruction));
}

void
traced_set_use(struct traced_function *traced, LLVMValueRef instruction,
    enum instruction_use use)
{
	if (traced->uses != NULL)
		g_hash_table_insert(
		    traced->uses, instruction, GUINT_TO_POINTER(use));
}
