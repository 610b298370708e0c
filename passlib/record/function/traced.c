#include "subject.h"

unsigned
unit_kinds_of(const struct unit *unit, LLVMValueRef instruction)
{
	if (ir_is_own(unit->ir, instruction))
		return 0;
	return rules_kinds(unit->options->rules,
	    position_of(unit->positions, instruction),
	    ir_opcode_name(LLVMGetInstructionOpcode(instruction)),
	    unit->options->kinds);
}

struct plan_site
subject_site(
    struct subject *subject, enum mt_kind kind, LLVMValueRef instruction)
{
	struct positions *positions = subject->unit->positions;
	struct plan_site site = {
	    .kind = kind,
	    .edge = PLAN_NONE,
	    .first_field = plan_count(subject->plan, PLAN_FIELDS),
	    .type = PLAN_NONE,
	    .address_from = PLAN_NONE,
	    .pc = PLAN_NONE,
	};

	if (instruction == NULL) {
		site.position = plan_position(subject->plan,
		    position_of_function(positions, subject->function));
		return site;
	}
	const char *name = ir_callee_name(instruction);

	site.position =
	    plan_position(subject->plan, position_of(positions, instruction));
	site.block =
	    flow_block(&subject->flow, LLVMGetInstructionParent(instruction))
		->number;
	site.name = plan_string(subject->plan,
	    *name != '\0' ?
		name :
		ir_opcode_name(LLVMGetInstructionOpcode(instruction)));
	return site;
}
