/*
 * usage: print_plan TRACE
 * Prints the groups, nodes and steps of the trace's first function.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "plan/program.h"

static void
print_operand(const struct tables *plan, uint32_t row)
{
	printf("s%u", plan->operands[row].slot);
	if (plan->operands[row].offset != 0)
		printf("+%" PRIu64, plan->operands[row].offset);
}

static void
print_step(const struct tables *plan, const struct plan_step *step)
{
	if (step->op == OP_INPUT) {
		printf("s%u = %u bytes of log", step->target, step->bits / 8);
	} else if (step->op == OP_LINEAR && step->b == 0) {
		printf("s%u = ", step->target);
		print_operand(plan, step->a);
	} else if (step->op != OP_EVENT) {
		errx(1, "a step has operation %u", step->op);
	} else {
		printf("%s", mt_kind_name(plan->sites[step->target].kind));
		if (step->a != 0) {
			printf(" at ");
			print_operand(plan, step->a);
		}
	}
}

static void
print_node(const struct tables *plan, const struct plan_node *node)
{
	printf("  tag %02x", node->tag);
	for (uint32_t i = 0; i < node->body_count + node->tail_count; i++) {
		fputs(i == 0 ? ": " : "; ", stdout);
		if (i == node->body_count)
			fputs("if no later tag: ", stdout);
		print_step(plan, &plan->steps[node->first_step + i]);
	}
	if (node->exit == EXIT_GOTO)
		printf("; go to group %u", node->target);
	puts(node->exit == EXIT_RETURN ? "; return" : "");
}

int
main(int argc, char **argv)
{
	struct mt_reader *reader = mt_open();

	if (argc != 2 || !mt_add(reader, argv[1]))
		errx(1, "cannot read the trace");
	const struct tables *plan =
	    &((const struct function *)mt_program(reader)->functions[0])->plan;

	for (uint32_t i = 0; i < plan->count[PLAN_GROUPS]; i++) {
		const struct plan_group *group = &plan->groups[i];

		printf("group %u\n", i);
		for (uint32_t n = 0; n < group->node_count; n++)
			print_node(plan, &plan->nodes[group->first_node + n]);
	}
	return 0;
}
