#include "input/kinds.h"

#include <glib.h>

#include "names/trace_kinds.h"

const char *
trace_kind_names(unsigned kinds)
{
#define KIND_WORD(word, bit, implied) [__builtin_ctz(bit)] = (word),
	static const char *const names[] = {TRACE_KINDS(KIND_WORD)};
	g_autoptr(GString) list = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (kinds & 1u << i)
			g_string_append_printf(
			    list, "%s%s", list->len != 0 ? "," : "", names[i]);
	return g_intern_string(list->str);
}

/* Calls into untraced code go with `call`, and format 1 did not list them. */
unsigned
default_kinds(const struct mt_program *program)
{
	bool has_calls = (program->kinds & MT_TRACE_CALL) != 0;

	for (size_t n = 0; n < program->process_count; n++)
		has_calls &= program->processes[n]->format > 1;
	return has_calls ? NAMED_KINDS : NAMED_KINDS & ~MT_WANT(MT_EXTERNAL);
}

unsigned
trace_kinds_for(unsigned wanted)
{
	static const unsigned needs[] = {[MT_LOAD] = MT_TRACE_MEM,
	    [MT_STORE] = MT_TRACE_MEM,
	    [MT_BRANCH] = MT_TRACE_BRANCH,
	    [MT_ENTER] = MT_TRACE_CALL,
	    [MT_LEAVE] = MT_TRACE_CALL,
	    [MT_ALLOC] = MT_TRACE_ALLOC,
	    [MT_FREE] = MT_TRACE_ALLOC,
	    [MT_SYNC] = MT_TRACE_SYNC,
	    [MT_OP] = MT_TRACE_OPERANDS,
	    [MT_SELECT] = MT_TRACE_SELECT};
	unsigned needed = 0;

	if ((wanted | MT_WANT(MT_EXTERNAL)) == NAMED_KINDS)
		return MT_TRACE_MEM | MT_TRACE_BRANCH | MT_TRACE_CALL;
	for (size_t kind = 0; kind < G_N_ELEMENTS(needs); kind++)
		if (wanted & MT_WANT(kind))
			needed |= needs[kind];
	return needed;
}
