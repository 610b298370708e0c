#include "state/calls/own_code.h"

#include "input/session.h"
#include "input/source_paths.h"

#define NO_CALLER UINT32_MAX

const struct mt_position *
position_in_own_code(const struct mt_position *position)
{
	while (position != NULL && position_is_library(position))
		position = position->inlined_at;
	return position;
}

struct own_code *
own_code_new(const struct mt_program *program)
{
	struct own_code *own = g_new(struct own_code, 1);

	*own = (struct own_code){.program = program,
	    .is_foreign = g_new0(bool, site_capacity(program))};
	own_code_update(own);
	return own;
}

void
own_code_free(struct own_code *own)
{
	g_free(own->is_foreign);
	g_free(own);
}

void
own_code_update(struct own_code *own)
{
	for (; own->known_sites < own->program->site_count;
	    own->known_sites++) {
		const struct mt_site *site =
		    own->program->sites[own->known_sites];
		bool is_foreign = position_in_own_code(site->position) == NULL;

		own->is_foreign[own->known_sites] = is_foreign;
		own->has_foreign_accesses |=
		    is_foreign && site->kind <= MT_STORE;
	}
}

uint32_t
own_code_caller(const struct own_code *own, struct stack *stack)
{
	size_t known = stack->depth;
	uint32_t caller;

	while (known > 0 && stack->frames[known - 1].own_caller == 0)
		known--;
	caller = known > 0 ? stack->frames[known - 1].own_caller : NO_CALLER;
	for (; known < stack->depth; known++) {
		struct frame *frame = &stack->frames[known];

		if (frame->caller != 0 && !own->is_foreign[frame->caller])
			caller = frame->caller;
		frame->own_caller = caller;
	}
	return caller != NO_CALLER ? caller : 0;
}
