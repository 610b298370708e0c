#include "record/state/state.h"

#include "libc/libc_call.h"
#include "record/emit/descriptor.h"
#include "record/function/calls.h"
#include "record/state/bindings.h"
#include "record/state/contents.h"
#include "record/state/globals.h"
#include "record/state/scopes.h"
#include "record/state/statements.h"

static void
make_unit_state(struct unit *unit)
{
	struct unit_state *state = g_new(struct unit_state, 1);

	*state = (struct unit_state){
	    .declarations = declarations_new(unit->ir, unit->plan),
	    .bindings = metadata_all_bindings(unit->ir),
	    .first_bindings = g_hash_table_new(NULL, NULL),
	    .scopes = g_hash_table_new(NULL, NULL),
	    .symbols = globals_list(unit->ir),
	};
	for (unsigned i = state->bindings->len; i > 0; i--)
		g_hash_table_insert(state->first_bindings,
		    g_array_index(state->bindings, struct binding, i - 1)
			.function,
		    GUINT_TO_POINTER(i));
	unit->state = state;
}

/* A unit with no code still has its globals described. */
void
state_begin_unit(struct unit *unit)
{
	if ((unit->options->kinds & MT_TRACE_STATE) != 0 &&
	    LLVMGetNamedGlobal(unit->ir->module, "mtcc.unit") == NULL)
		make_unit_state(unit);
}

void
state_end_unit(struct unit *unit)
{
	struct unit_state *state = unit->state;

	if (state == NULL)
		return;
	globals_declare(unit);
	declarations_finish(state->declarations);
	if (unit->descriptor != NULL || state->symbols->len != 0)
		globals_register(unit, unit_descriptor(unit));
	declarations_free(state->declarations);
	g_array_unref(state->bindings);
	g_hash_table_destroy(state->first_bindings);
	g_hash_table_destroy(state->scopes);
	g_ptr_array_unref(state->symbols);
	g_clear_pointer(&unit->state, g_free);
}

static void
before_probe(const struct probe *probe)
{
	bindings_probe(probe->traced->state, probe);
	statements_probe(probe->traced->state, probe);
}

static void
mark_copy(const struct probe *probe, uint32_t site)
{
	struct plan_writer *plan = probe->traced->plan;

	if (!name_is_among(ir_callee_name(probe->instruction),
		"llvm.memcpy* llvm.memmove*") &&
	    (libc_effects_of(probe->instruction) & LIBC_COPIES) == 0)
		return;
	for (; site < plan_count(plan, PLAN_SITES); site++) {
		struct plan_site *row = plan_row(plan, PLAN_SITES, site);

		if (row->kind == MT_LOAD || row->kind == MT_STORE)
			row->state |= ACCESS_COPIES;
	}
}

/* The events that waited for the instruction's result precede the new calls. */
static void
move_actions(const struct probe *probe, LLVMValueRef first_call)
{
	struct note *from = note_at(probe->traced, probe->next);
	struct note *to = note_at(probe->traced, first_call);
	GArray *actions = from->actions;

	from->actions = to->actions;
	to->actions = actions;
}

static void
after_probe(const struct probe *probe, uint32_t first_site, GPtrArray *calls)
{
	if (probe->next == NULL || (probe->kinds & MT_TRACE_STATE) == 0 ||
	    !ir_is_call(probe->instruction))
		return;
	mark_copy(probe, first_site);
	contents_after_stores(probe, first_site, calls);
	contents_after_call(probe, calls);
	bindings_probe_result(probe->traced->state, probe);
	FOR_EACH (struct LLVMOpaqueValue, call, calls)
		LLVMInstructionSetDebugLoc(
		    call, LLVMInstructionGetDebugLoc(probe->instruction));
	if (calls->len != 0)
		move_actions(probe, calls->pdata[0]);
}

/* Gives the instruction's scope to its sites. */
static void
place_sites(const struct probe *probe, uint32_t site)
{
	struct traced_function *traced = probe->traced;

	for (; site < plan_count(traced->plan, PLAN_SITES); site++) {
		struct plan_site *row =
		    plan_row(traced->plan, PLAN_SITES, site);

		if (row->declaration == 0)
			row->declaration = scope_at(traced->state,
			    LLVMInstructionGetDebugLoc(probe->instruction));
	}
}

const struct probe_extension *
state_begin_function(struct traced_function *traced)
{
	static const struct probe_extension extension = {
	    before_probe, after_probe, place_sites};

	if ((traced->kinds & MT_TRACE_STATE) == 0)
		return NULL;
	if (traced->unit->state == NULL)
		make_unit_state(traced->unit);
	struct function_state *state = g_new(struct function_state, 1);

	*state = (struct function_state){
	    .traced = traced,
	    .unit = traced->unit->state,
	    .bindings = g_hash_table_new(NULL, NULL),
	    .probed = g_hash_table_new(NULL, NULL),
	    .statements = g_hash_table_new(NULL, NULL),
	};
	traced->state = state;
	scopes_begin(state);
	((struct plan_site *)plan_row(traced->plan, PLAN_SITES, 0))
	    ->declaration = state->scope;
	bindings_find(state);
	statements_find(state);
	contents_prepare(traced);
	return &extension;
}

void
state_end_function(struct traced_function *traced)
{
	struct function_state *state = traced->state;

	if (state == NULL)
		return;
	scopes_end(state);
	g_hash_table_destroy(state->bindings);
	g_hash_table_destroy(state->probed);
	g_hash_table_destroy(state->statements);
	g_free(state->dominators);
	g_clear_pointer(&traced->state, g_free);
}
