/* Ties the source's variables to the module's globals, allocas and values. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "debuginfo/metadata.h"
#include "debuginfo/pointees.h"
#include "debuginfo/types.h"

struct types {
	struct ir *ir;
	struct shapes *shapes;
	struct pointers *pointers; /* NULL without -g. */
	GHashTable *variables;	   /* Allocas and globals to their nodes. */
	struct pointer_variables *declared;
	GHashTable *constants; /* See constant_key(). */
	GHashTable *fixed;     /* See types_fixed_parameter(). */
	GStringChunk *names;
};

/* Line tables alone give every function an empty signature. */
static bool
has_types(struct ir *ir)
{
	FOR_FUNCTIONS (function, ir->module) {
		g_autoptr(GPtrArray) signature =
		    metadata_operands(ir, metadata_signature(ir, function));

		if (signature->len > 0)
			return true;
	}
	FOR_GLOBALS(global, ir->module)
	if (metadata_of_global(global) != NULL)
		return true;
	return false;
}

static const struct shape *
variable_shape(struct types *types, LLVMMetadataRef variable)
{
	return shapes_add(types->shapes,
	    metadata_operand(types->ir, variable, VARIABLE_TYPE));
}

static void
add_each(struct types *types, LLVMMetadataRef tuple)
{
	g_autoptr(GPtrArray) nodes = metadata_operands(types->ir, tuple);

	for (unsigned i = 0; i < nodes->len; i++)
		shapes_add(types->shapes, nodes->pdata[i]);
}

/* Learns the records that only signatures and casts mention. */
static void
add_mentioned_types(struct types *types)
{
	struct ir *ir = types->ir;
	unsigned count =
	    LLVMGetNamedMetadataNumOperands(ir->module, "llvm.dbg.cu");
	g_autofree LLVMValueRef *units = g_new(LLVMValueRef, count);

	LLVMGetNamedMetadataOperands(ir->module, "llvm.dbg.cu", units);
	for (unsigned i = 0; i < count; i++)
		add_each(types,
		    metadata_operand(ir, LLVMValueAsMetadata(units[i]),
			UNIT_RETAINED_TYPES));
	FOR_FUNCTIONS (function, ir->module)
		add_each(types, metadata_signature(ir, function));
}

static void
bind_address(
    struct types *types, LLVMValueRef address, LLVMMetadataRef variable)
{
	pointer_variables_add(
	    types->declared, address, variable_shape(types, variable), NULL);
	if (!g_hash_table_contains(types->variables, address))
		g_hash_table_insert(types->variables, address, variable);
}

/* The size in bytes of an alloca's or a global's type, or 0. */
static uint64_t
storage_size(struct types *types, LLVMValueRef storage)
{
	LLVMTypeRef type = LLVMIsAAllocaInst(storage) != NULL ?
	    LLVMGetAllocatedType(storage) :
	    LLVMGlobalGetValueType(storage);

	if (!LLVMTypeIsSized(type) ||
	    LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind)
		return 0;
	return LLVMABISizeOfType(types->ir->layout, type);
}

static void
bind_globals(struct types *types)
{
	FOR_GLOBALS(global, types->ir->module)
	{
		LLVMMetadataRef node = metadata_of_global(global);

		if (node == NULL)
			continue;

		LLVMMetadataRef variable =
		    LLVMDIGlobalVariableExpressionGetVariable(node);
		const struct shape *shape = variable_shape(types, variable);

		/* The optimiser splits some globals, and shrinks others. */
		if (shape != NULL &&
		    shape->type.size <= storage_size(types, global))
			bind_address(types, global, variable);
	}
}

static char *
slot_key(LLVMValueRef function, const char *name, size_t length, uint64_t size)
{
	return g_strdup_printf(
	    "%p %.*s %" PRIu64, (void *)function, (int)length, name, size);
}

/* `slots` maps a key to its variable, or to NULL if they differ in type. */
static void
note_slot(struct types *types, GHashTable *slots, LLVMValueRef function,
    LLVMMetadataRef variable, const struct shape *shape)
{
	const char *name = metadata_string(types->ir, variable, VARIABLE_NAME);
	char *key = slot_key(function, name, strlen(name), shape->type.size);
	void *known;

	if (g_hash_table_lookup_extended(slots, key, NULL, &known) &&
	    variable_shape(types, known) != shape)
		variable = NULL;
	g_hash_table_insert(slots, key, variable);
}

/*
 * LLVM-C does not show which alloca an assignment record is about. Clang names
 * an alloca for its variable, and LLVM adds digits and suffixes such as ".i".
 */
static void
bind_slot(struct types *types, GHashTable *slots, LLVMValueRef function,
    LLVMValueRef alloca)
{
	const char *name = ir_name(alloca);

	for (size_t length = strcspn(name, "."); length > 0; length--) {
		g_autofree char *key = slot_key(
		    function, name, length, storage_size(types, alloca));
		LLVMMetadataRef variable = g_hash_table_lookup(slots, key);

		if (variable != NULL)
			bind_address(types, alloca, variable);
		if (variable != NULL || !g_ascii_isdigit(name[length - 1]))
			return;
	}
}

/* The key under which a variable of a function with this value is kept. */
static char *
constant_key(const char *symbol, uint64_t number)
{
	return g_strdup_printf("%s %" PRIu64, symbol, number);
}

/* LLVM-C can tell a parameter from a local only by printing it. */
static bool
is_parameter(struct ir *ir, LLVMMetadataRef variable)
{
	g_autofree char *number = metadata_field(ir, variable, "arg");

	return *number != '\0';
}

static void
note_fixed(struct types *types, const struct binding *binding)
{
	LLVMValueRef function = binding->function;
	int64_t number = LLVMConstIntGetSExtValue(binding->value);

	if (LLVMGetLinkage(function) == LLVMInternalLinkage && number > 1 &&
	    (uint64_t)number > types_fixed_parameter(types, function) &&
	    is_parameter(types->ir, binding->variable))
		g_hash_table_insert(
		    types->fixed, function, GSIZE_TO_POINTER(number));
}

static void
note_constant(struct types *types, const struct binding *binding)
{
	LLVMMetadataRef scope = LLVMDIVariableGetScope(binding->variable);

	if (!metadata_is(scope, LLVMDISubprogramMetadataKind) ||
	    LLVMGetIntTypeWidth(LLVMTypeOf(binding->value)) > 64 ||
	    LLVMIsNull(binding->value))
		return;
	if (scope == LLVMGetSubprogram(binding->function)) {
		note_fixed(types, binding);
		return;
	}
	char *key = constant_key(metadata_symbol(types->ir, scope),
	    LLVMConstIntGetZExtValue(binding->value));

	if (g_hash_table_contains(types->constants, key))
		g_free(key);
	else
		g_hash_table_insert(types->constants, key, binding->variable);
}

static void
apply_binding(
    struct types *types, GHashTable *slots, const struct binding *binding)
{
	const struct shape *shape = variable_shape(types, binding->variable);
	LLVMValueRef value = binding->value;

	if (shape == NULL)
		return;
	if (binding->kind == BINDING_SLOT)
		note_slot(
		    types, slots, binding->function, binding->variable, shape);
	if (binding->kind == BINDING_VALUE && LLVMIsAConstantInt(value))
		note_constant(types, binding);
	if (value == NULL || LLVMIsAConstant(value) != NULL)
		return;
	if (binding->kind == BINDING_ADDRESS)
		bind_address(types, value, binding->variable);
	else if (shape->kind == SHAPE_POINTER)
		pointer_variables_add(types->declared, value, shape->target,
		    LLVMDIVariableGetScope(binding->variable));
}

static void
bind_locals(struct types *types)
{
	g_autoptr(GArray) bindings = metadata_bindings(types->ir);
	g_autoptr(GHashTable) slots =
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (unsigned i = 0; i < bindings->len; i++)
		apply_binding(
		    types, slots, &g_array_index(bindings, struct binding, i));
	FOR_FUNCTIONS (function, types->ir->module) {
		if (LLVMIsDeclaration(function))
			continue;
		FOR_INSTRUCTIONS (instruction, LLVMGetEntryBasicBlock(function))
			if (LLVMIsAAllocaInst(instruction) != NULL)
				bind_slot(types, slots, function, instruction);
	}
}

struct types *
types_new(struct ir *ir)
{
	struct types *types = g_new0(struct types, 1);

	if (!has_types(ir))
		return types;
	types->ir = ir;
	types->shapes = shapes_new(ir);
	types->declared = pointer_variables_new(ir);
	types->constants =
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	types->fixed = g_hash_table_new(NULL, NULL);
	types->pointers = pointers_new(ir, types->shapes, types->declared);
	types->variables = g_hash_table_new(NULL, NULL);
	types->names = g_string_chunk_new(BUFSIZ);
	bind_globals(types);
	bind_locals(types);
	add_mentioned_types(types);
	FOR_FUNCTIONS (function, ir->module)
		pointers_infer(types->pointers, function);
	return types;
}

void
types_free(struct types *types)
{
	if (types->pointers != NULL) {
		g_string_chunk_free(types->names);
		g_hash_table_unref(types->variables);
		g_hash_table_unref(types->constants);
		g_hash_table_unref(types->fixed);
		pointers_free(types->pointers);
		pointer_variables_free(types->declared);
		shapes_free(types->shapes);
	}
	g_free(types);
}

/* A global that was one field of a variable is named for both: "stats.hits". */
static const struct type *
type_of_piece(struct types *types, LLVMValueRef global, const char **name)
{
	LLVMMetadataRef node = metadata_of_global(global);

	if (node == NULL)
		return NULL;

	LLVMMetadataRef variable =
	    LLVMDIGlobalVariableExpressionGetVariable(node);
	struct shape_location location = {variable_shape(types, variable), 0};
	g_autoptr(GString) path =
	    g_string_new(metadata_string(types->ir, variable, VARIABLE_NAME));
	const struct type *piece = NULL;

	if (location.shape != NULL &&
	    metadata_fragment(types->ir,
		LLVMDIGlobalVariableExpressionGetExpression(node),
		&location.offset)) {
		if (location.shape->kind == SHAPE_ARRAY)
			g_string_append_printf(path, "[%" PRIu64 "]",
			    location.offset / location.shape->type.stride);
		piece = shapes_piece(
		    types->shapes, location, storage_size(types, global));
	}
	for (const struct type *t = piece; t != NULL; t = t->members->type)
		if (*t->members->name != '\0')
			g_string_append_printf(path, ".%s", t->members->name);
	if (path->len > 0)
		*name = g_string_chunk_insert_const(types->names, path->str);
	return piece;
}

const struct type *
type_of_variable(struct types *types, LLVMValueRef storage, const char **name)
{
	if (types->pointers == NULL)
		return NULL;

	LLVMMetadataRef variable =
	    g_hash_table_lookup(types->variables, storage);

	if (variable != NULL) {
		const char *text =
		    metadata_string(types->ir, variable, VARIABLE_NAME);

		if (*text != '\0')
			*name = text;
		return shape_type(variable_shape(types, variable));
	}
	if (LLVMIsAAllocaInst(storage) != NULL)
		return shape_type(shapes_by_structure(
		    types->shapes, LLVMGetAllocatedType(storage)));
	if (LLVMIsAGlobalVariable(storage) == NULL)
		return NULL;
	if (LLVMIsDeclaration(storage))
		return shape_type(shapes_by_structure(
		    types->shapes, LLVMGlobalGetValueType(storage)));
	return type_of_piece(types, storage, name);
}

const struct type *
type_of_access(struct types *types, LLVMValueRef instruction,
    LLVMValueRef pointer, uint64_t *offset)
{
	if (types->pointers == NULL)
		return NULL;

	struct shape_location location =
	    pointers_access(types->pointers, instruction, pointer);

	if (location.shape != NULL && location.shape->kind == SHAPE_ARRAY)
		location_descend(&location);
	if (location.shape == NULL || location.shape->kind != SHAPE_RECORD)
		return NULL;
	*offset = location.offset;
	return &location.shape->type;
}

const struct type *
type_of_result(struct types *types, LLVMValueRef call)
{
	if (types->pointers == NULL)
		return NULL;

	const struct shape *shape = pointers_result(types->pointers, call);

	return shape != NULL && shape->kind == SHAPE_RECORD ? &shape->type :
							      NULL;
}

uint64_t
types_fixed_parameter(const struct types *types, LLVMValueRef function)
{
	return types->pointers != NULL ?
	    GPOINTER_TO_SIZE(g_hash_table_lookup(types->fixed, function)) :
	    0;
}

bool
types_was_given(struct types *types, const char *symbol, uint64_t number)
{
	if (types->pointers == NULL)
		return false;

	g_autofree char *key = constant_key(symbol, number);
	LLVMMetadataRef variable = g_hash_table_lookup(types->constants, key);

	return variable != NULL && is_parameter(types->ir, variable);
}
