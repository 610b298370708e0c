#include "record/state/scopes.h"

#include <stdlib.h>
#include <string.h>

enum { VARIABLE_SCOPE = 0, SUBPROGRAM_VARIABLES = 7 };

/* A scope or a variable, within the inlined call at a location, if any. */
struct instance {
	LLVMMetadataRef node, call;
};

static guint
instance_hash(gconstpointer key)
{
	const struct instance *instance = key;

	return g_direct_hash(instance->node) * 31 +
	    g_direct_hash(instance->call);
}

static gboolean
instance_equal(gconstpointer a, gconstpointer b)
{
	const struct instance *x = a, *y = b;

	return x->node == y->node && x->call == y->call;
}

static uint32_t
find_row(const struct function_state *state, struct instance instance)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(state->rows, &instance));
}

static uint32_t
add_row(struct function_state *state, struct instance instance,
    struct plan_declaration row)
{
	uint32_t number = declarations_add(state->unit->declarations, row);

	g_hash_table_insert(state->rows, g_memdup2(&instance, sizeof(instance)),
	    GUINT_TO_POINTER(number));
	return number;
}

static unsigned
function_flags(struct function_state *state, LLVMMetadataRef subprogram)
{
	struct ir *ir = state->traced->ir;
	g_autofree char *language = metadata_field(
	    ir, metadata_operand(ir, subprogram, SUBPROGRAM_UNIT), "language");

	return (strstr(language, "plus_plus") != NULL ? DECLARED_IN_CXX : 0) |
	    (ir_has_attribute(state->traced->function, "optnone") ?
		    DECLARED_UNOPTIMISED :
		    0);
}

static uint32_t
scope_row(struct function_state *state, struct instance scope)
{
	struct declarations *table = state->unit->declarations;
	struct ir *ir = state->traced->ir;
	struct plan_declaration row = {.kind = DECLARED_BLOCK};
	uint32_t number = find_row(state, scope);

	if (number != 0 || scope.node == NULL)
		return number != 0 ? number : state->scope;
	if (metadata_is(scope.node, LLVMDISubprogramMetadataKind)) {
		row.kind = DECLARED_FUNCTION;
		row.flags = function_flags(state, scope.node);
		row.name = declarations_name(table, scope.node);
		row.type = declarations_type(
		    table, metadata_operand(ir, scope.node, SUBPROGRAM_TYPE));
		row.parent =
		    scope.call != NULL ? scope_at(state, scope.call) : 0;
	} else {
		row.parent = scope_row(state,
		    (struct instance){
			metadata_operand(ir, scope.node, SCOPE_PARENT),
			scope.call});
	}
	number = add_row(state, scope, row);
	if (scope.call == NULL ||
	    !g_hash_table_contains(state->unit->scopes, scope.node))
		g_hash_table_insert(
		    state->unit->scopes, scope.node, GUINT_TO_POINTER(number));
	return number;
}

uint32_t
scope_at(struct function_state *state, LLVMMetadataRef location)
{
	if (location == NULL)
		return state->scope;
	return scope_row(state,
	    (struct instance){LLVMDILocationGetScope(location),
		LLVMDILocationGetInlinedAt(location)});
}

static struct plan_declaration
describe_variable(struct function_state *state, LLVMMetadataRef node)
{
	struct ir *ir = state->traced->ir;
	g_autofree char *argument = metadata_field(ir, node, "arg");
	struct plan_declaration row = {
	    .kind = DECLARED_BOUND,
	    .value = state->bound_count++,
	    .name = plan_string(
		state->traced->plan, metadata_string(ir, node, VARIABLE_NAME)),
	    .argument = strtoul(argument, NULL, 10),
	};

	row.type = declarations_type(state->unit->declarations,
	    metadata_operand(ir, node, VARIABLE_TYPE));
	return row;
}

static uint32_t
variable_row(struct function_state *state, struct instance variable)
{
	uint32_t number = find_row(state, variable);

	if (number != 0)
		return number;
	struct plan_declaration row = describe_variable(state, variable.node);

	row.parent = scope_row(state,
	    (struct instance){metadata_operand(state->traced->ir, variable.node,
				  VARIABLE_SCOPE),
		variable.call});
	g_hash_table_add(state->filled, GUINT_TO_POINTER(row.parent));
	return add_row(state, variable, row);
}

uint32_t
scope_variable(struct function_state *state, LLVMMetadataRef variable,
    LLVMMetadataRef location)
{
	return variable_row(state,
	    (struct instance){variable,
		location != NULL ? LLVMDILocationGetInlinedAt(location) :
				   NULL});
}

uint32_t
scope_thread_local(struct function_state *state, LLVMMetadataRef variable)
{
	struct instance instance = {variable, NULL};
	uint32_t number = find_row(state, instance);

	if (number != 0)
		return number;
	struct plan_declaration row = describe_variable(state, variable);

	row.flags = DECLARED_THREAD_LOCAL;
	return add_row(state, instance, row);
}

void
scopes_begin(struct function_state *state)
{
	struct traced_function *traced = state->traced;
	LLVMMetadataRef subprogram = LLVMGetSubprogram(traced->function);

	state->rows =
	    g_hash_table_new_full(instance_hash, instance_equal, g_free, NULL);
	state->filled = g_hash_table_new(NULL, NULL);
	if (subprogram != NULL)
		state->scope =
		    scope_row(state, (struct instance){subprogram, NULL});
	else
		state->scope = declarations_add(state->unit->declarations,
		    (struct plan_declaration){.kind = DECLARED_FUNCTION,
			.name = plan_string(traced->plan,
			    position_of_function(
				traced->unit->positions, traced->function)
				->function)});
}

static void
add_retained(struct function_state *state, struct instance function)
{
	struct ir *ir = state->traced->ir;
	g_autoptr(GPtrArray) nodes = metadata_operands(
	    ir, metadata_operand(ir, function.node, SUBPROGRAM_VARIABLES));

	for (unsigned i = 0; i < nodes->len; i++)
		if (metadata_is(
			nodes->pdata[i], LLVMDILocalVariableMetadataKind))
			variable_row(state,
			    (struct instance){nodes->pdata[i], function.call});
}

static int
compare_rows(gconstpointer a, gconstpointer b, void *rows)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(rows, a)) -
	    GPOINTER_TO_INT(g_hash_table_lookup(rows, b));
}

void
scopes_end(struct function_state *state)
{
	/* The order of a hash table would make two compilations differ. */
	g_autoptr(GList) instances = g_list_sort_with_data(
	    g_hash_table_get_keys(state->rows), compare_rows, state->rows);

	for (const GList *at = instances; at != NULL; at = at->next) {
		const struct instance *instance = at->data;

		if (metadata_is(instance->node, LLVMDISubprogramMetadataKind))
			add_retained(state, *instance);
	}
	g_hash_table_destroy(state->rows);
	g_hash_table_destroy(state->filled);
}
