#include "output/advice.h"

#include "base/message.h"

#define UNKNOWN_PERCENT_MAX 5
#define ALLOCATOR_RULE "allocator fn=NAME size=1"

void
advise_on_objects(const struct mt_program *program)
{
	if ((program->kinds & MT_TRACE_ALLOC) == 0)
		notice("allocations were not recorded; to name heap objects, "
		       "rebuild with `alloc` in --mt-trace");
}

static bool
sees_inner_blocks(const struct mt_program *program)
{
	for (size_t n = 0; n < program->process_count; n++)
		if (!program->processes[n]->sees_inner_blocks)
			return false;
	return true;
}

void
advise_on_inner_blocks(const struct mt_program *program)
{
	if (!sees_inner_blocks(program))
		notice("blocks that untraced code allocates, or that are "
		       "allocated through a function pointer, are missing; to "
		       "see them, link with this mtcc, dynamically, and with "
		       "the C library's malloc()");
}

static const char *
cure_for_unknown(const struct mt_program *program)
{
	if (!sees_inner_blocks(program))
		return "to see what untraced code allocates, link with this "
		       "mtcc, dynamically, and with the C library's malloc(); "
		       "or describe the allocator in a rule: " ALLOCATOR_RULE;
	return "if they are to an untraced library's memory, build that with "
	       "mtcc, or describe its allocator in a rule: " ALLOCATOR_RULE
	       "; if they are to freed memory, `mttrace check` will say so";
}

void
advise_on_coverage(const struct mt_program *program,
    const struct object_map *objects, const char *things)
{
	struct coverage found = object_map_coverage(objects);
	double percent = 100.0 / (double)MAX(found.total, 1);

	if ((program->kinds & MT_TRACE_ALLOC) == 0)
		return;
	if ((double)found.unknown * percent > UNKNOWN_PERCENT_MAX)
		notice("%.0f%% of the %s are to unknown memory; %s",
		    (double)found.unknown * percent, things,
		    cure_for_unknown(program));
	if (found.in_pool > found.total / 2)
		notice(
		    "%.0f%% of the %s are to one object, %s; if it is a pool, "
		    "name the blocks in it with a rule (" ALLOCATOR_RULE
		    ") or by calling mtcc_alloc(): see mtcc-rules(5)",
		    (double)found.in_pool * percent, things,
		    object_brief(found.pool));
}

bool
program_has_types(const struct mt_program *program)
{
	for (size_t n = 0; n < program->site_count; n++)
		if (program->sites[n]->type != NULL)
			return true;
	for (size_t n = 0; n < program->function_count; n++)
		for (size_t i = 0; i < program->functions[n]->local_count; i++)
			if (program->functions[n]->locals[i].type != NULL)
				return true;
	for (size_t n = 0; n < program->process_count; n++)
		for (size_t i = 0; i < program->processes[n]->global_count; i++)
			if (program->processes[n]->globals[i].variable.type !=
			    NULL)
				return true;
	return false;
}

void
advise_on_fields(const struct mt_program *program)
{
	if (!program_has_types(program))
		notice(
		    "the trace describes no structures; to name their fields, "
		    "build with -g");
}
