#include "output/advice.h"

#include "base/message.h"

void
advise_on_objects(const struct mt_program *program)
{
	if ((program->kinds & MT_TRACE_ALLOC) == 0)
		notice("allocations were not recorded; to name heap objects, "
		       "rebuild with `alloc` in --mt-trace");
}

static bool
has_types(const struct mt_program *program)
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
	if (!has_types(program))
		notice(
		    "the trace describes no structures; to name their fields, "
		    "build with -g");
}
