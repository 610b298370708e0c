#include "debuginfo/pointer_variables.h"

#include <string.h>

#include "debuginfo/metadata.h"

/* The most variables that are kept for one value. */
#define VARIABLES_MAX 32

/* A variable that has a pointer as its value. A `void *` has no shape. */
struct variable {
	const struct shape *shape;
	LLVMMetadataRef scope; /* NULL if it holds everywhere. */
};

struct pointer_variables {
	struct ir *ir;
	GHashTable *by_value; /* Of arrays of struct variable. */
};

struct pointer_variables *
pointer_variables_new(struct ir *ir)
{
	struct pointer_variables *variables =
	    g_new(struct pointer_variables, 1);

	*variables = (struct pointer_variables){ir,
	    g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
	return variables;
}

void
pointer_variables_free(struct pointer_variables *variables)
{
	g_hash_table_unref(variables->by_value);
	g_free(variables);
}

void
pointer_variables_add(struct pointer_variables *variables, LLVMValueRef value,
    const struct shape *shape, LLVMMetadataRef scope)
{
	GArray *known = g_hash_table_lookup(variables->by_value, value);
	struct variable new = {
	    shape != NULL && shape->kind != SHAPE_SCALAR ? shape : NULL, scope};

	if (known == NULL) {
		known = g_array_new(false, false, sizeof(new));
		g_hash_table_insert(variables->by_value, value, known);
	}
	for (unsigned i = 0; i < known->len; i++)
		if (memcmp(&g_array_index(known, struct variable, i), &new,
			sizeof(new)) == 0)
			return;
	if (known->len < VARIABLES_MAX)
		g_array_append_val(known, new);
}

static bool
starts_with(const struct shape *outer, const struct shape *inner)
{
	return location_encloses((struct shape_location){outer, 0},
	    (struct shape_location){inner, 0});
}

/*
 * Adds the variables of one scope to what inner scopes have said. A pointer to
 * a record is also one to its base, or its first member. Returns false if two
 * that are declared side by side disagree.
 */
static bool
add_scope(
    const GArray *known, LLVMMetadataRef scope, const struct shape **choice)
{
	const struct shape *inner = *choice;

	for (unsigned i = 0; i < known->len; i++) {
		const struct variable *each =
		    &g_array_index(known, struct variable, i);

		if (each->scope != scope || each->shape == NULL)
			continue;
		if (*choice == NULL || starts_with(each->shape, *choice))
			*choice = each->shape;
		else if (*choice != inner && !starts_with(*choice, each->shape))
			return false;
	}
	return true;
}

/*
 * The shape that all the variables share, or NULL. Unless `ignores_void` is
 * set, one that is a `void *` counts as a disagreement.
 */
static const struct shape *
common_shape(const GArray *known, bool ignores_void)
{
	const struct shape *common = NULL;

	for (unsigned i = 0; i < known->len; i++) {
		const struct shape *shape =
		    g_array_index(known, struct variable, i).shape;

		if (shape == NULL && ignores_void)
			continue;
		if (shape == NULL || (common != NULL && shape != common))
			return NULL;
		common = shape;
	}
	return common;
}

/* NULL at a function's own scope. */
static LLVMMetadataRef
outer_scope(struct ir *ir, LLVMMetadataRef scope)
{
	if (metadata_is(scope, LLVMDISubprogramMetadataKind))
		return NULL;
	return metadata_operand(ir, scope, SCOPE_PARENT);
}

const struct shape *
pointer_variables_shape(const struct pointer_variables *variables,
    LLVMValueRef value, LLVMValueRef user)
{
	const GArray *known = g_hash_table_lookup(variables->by_value, value);
	const struct shape *choice = NULL;

	if (known == NULL || (choice = common_shape(known, false)) != NULL)
		return choice;
	LLVMMetadataRef at =
	    LLVMIsAInstruction(user) ? LLVMInstructionGetDebugLoc(user) : NULL;

	add_scope(known, NULL, &choice);
	if (choice != NULL || at == NULL)
		return choice != NULL ? choice : common_shape(known, true);
	for (; at != NULL; at = LLVMDILocationGetInlinedAt(at))
		for (LLVMMetadataRef scope = LLVMDILocationGetScope(at);
		    scope != NULL; scope = outer_scope(variables->ir, scope))
			if (!add_scope(known, scope, &choice))
				return NULL;
	return choice;
}
