#include "record/state/declarations.h"

#include <stdlib.h>
#include <string.h>

#include "debuginfo/dwarf_tags.h"
#include "debuginfo/metadata.h"

enum { NODE_PARENT = 1, NODE_TITLE = 2, ENUMERATOR_NAME = 0, UNIT_ENUMS = 4 };

struct declarations {
	struct ir *ir;
	struct plan_writer *plan;
	GHashTable *rows; /* Of types, by node. */
	/* Types wait here, since pointers may chain them to any depth. */
	GQueue unfilled;
};

struct declarations *
declarations_new(struct ir *ir, struct plan_writer *plan)
{
	struct declarations *table = g_new(struct declarations, 1);

	*table = (struct declarations){
	    ir, plan, g_hash_table_new(NULL, NULL), G_QUEUE_INIT};
	return table;
}

void
declarations_free(struct declarations *table)
{
	g_hash_table_destroy(table->rows);
	g_queue_clear(&table->unfilled);
	g_free(table);
}

uint32_t
declarations_add(struct declarations *table, struct plan_declaration row)
{
	return plan_add(table->plan, PLAN_DECLARATIONS, &row) + 1;
}

struct plan_declaration *
declarations_row(struct declarations *table, uint32_t row)
{
	return plan_row(table->plan, PLAN_DECLARATIONS, row - 1);
}

uint32_t
declarations_type(struct declarations *table, LLVMMetadataRef node)
{
	uint32_t row = GPOINTER_TO_UINT(g_hash_table_lookup(table->rows, node));

	if (row != 0 || node == NULL)
		return row;
	row = declarations_add(table, (struct plan_declaration){0});
	g_hash_table_insert(table->rows, node, GUINT_TO_POINTER(row));
	g_queue_push_tail(&table->unfilled, node);
	return row;
}

static bool
is_cxx_type(struct ir *ir, LLVMMetadataRef node)
{
	return metadata_is(node, LLVMDICompositeTypeMetadataKind) &&
	    (*metadata_string(ir, node, TYPE_IDENTIFIER) != '\0' ||
		(LLVMDITypeGetFlags(node) &
		    (LLVMDIFlagTypePassByValue |
			LLVMDIFlagTypePassByReference)) != 0);
}

static uint32_t
qualified_name(
    struct declarations *table, const char *name, LLVMMetadataRef scope)
{
	struct ir *ir = table->ir;
	g_autoptr(GString) text = g_string_new(name);

	while (*name != '\0' &&
	    (metadata_is(scope, LLVMDINamespaceMetadataKind) ||
		is_cxx_type(ir, scope))) {
		const char *outer = metadata_string(ir, scope, NODE_TITLE);

		if (*outer == '\0' && !is_cxx_type(ir, scope))
			outer = "(anonymous namespace)";
		if (*outer != '\0')
			g_string_prepend(g_string_prepend(text, "::"), outer);
		scope = metadata_operand(ir, scope, NODE_PARENT);
	}
	return plan_string(table->plan, text->str);
}

uint32_t
declarations_name(struct declarations *table, LLVMMetadataRef node)
{
	return qualified_name(table,
	    metadata_string(table->ir, node, NODE_TITLE),
	    metadata_operand(table->ir, node, NODE_PARENT));
}

static uint32_t
base_row(struct declarations *table, LLVMMetadataRef node)
{
	return declarations_type(
	    table, metadata_operand(table->ir, node, TYPE_BASE));
}

static enum declaration_kind
basic_kind(struct ir *ir, LLVMMetadataRef node)
{
	static const char *const encodings[] = {
	    [DECLARED_SIGNED] = "DW_ATE_signed",
	    [DECLARED_UNSIGNED] = "DW_ATE_unsigned",
	    [DECLARED_SIGNED_CHAR] = "DW_ATE_signed_char",
	    [DECLARED_UNSIGNED_CHAR] = "DW_ATE_unsigned_char",
	    [DECLARED_BOOL] = "DW_ATE_boolean",
	    [DECLARED_FLOAT] = "DW_ATE_float",
	    [DECLARED_COMPLEX] = "DW_ATE_complex_float"};
	g_autofree char *encoding = metadata_field(ir, node, "encoding");

	for (size_t kind = 0; kind < G_N_ELEMENTS(encodings); kind++)
		if (strcmp(encoding, encodings[kind]) == 0)
			return kind;
	return DECLARED_UNSIGNED;
}

static enum declaration_kind
kind_of(struct ir *ir, LLVMMetadataRef node)
{
	switch (LLVMGetDINodeTag(node)) {
	case TAG_ARRAY:
		return DECLARED_ARRAY;
	case TAG_CLASS:
		return DECLARED_CLASS;
	case TAG_ENUMERATION:
		return DECLARED_ENUM;
	case TAG_POINTER:
		return DECLARED_POINTER;
	case TAG_REFERENCE:
		return DECLARED_REFERENCE;
	case TAG_RVALUE_REFERENCE:
		return DECLARED_RVALUE_REFERENCE;
	case TAG_STRUCTURE:
		return DECLARED_STRUCT;
	case TAG_UNION:
		return DECLARED_UNION;
	case TAG_FUNCTION:
		return DECLARED_SIGNATURE;
	case TAG_CONST:
		return DECLARED_CONST;
	case TAG_VOLATILE:
		return DECLARED_VOLATILE;
	case TAG_TYPEDEF:
	case TAG_RESTRICT:
	case TAG_ATOMIC:
		return DECLARED_TYPEDEF;
	case TAG_BASIC:
		return basic_kind(ir, node);
	default:
		return DECLARED_UNSIGNED;
	}
}

static void
add_member(struct declarations *table, uint32_t parent, LLVMMetadataRef node)
{
	if (!metadata_is(node, LLVMDIDerivedTypeMetadataKind))
		return;
	unsigned tag = LLVMGetDINodeTag(node), flags = LLVMDITypeGetFlags(node);

	if ((tag != TAG_MEMBER && tag != TAG_INHERITANCE) ||
	    (flags & LLVMDIFlagStaticMember) != 0)
		return;
	struct plan_declaration row = {
	    .kind = tag == TAG_MEMBER ? DECLARED_MEMBER : DECLARED_BASE_CLASS,
	    .flags = flags & LLVMDIFlagVirtual ? DECLARED_VIRTUAL : 0,
	    .size =
		flags & LLVMDIFlagBitField ? LLVMDITypeGetSizeInBits(node) : 0,
	    .value = LLVMDITypeGetOffsetInBits(node),
	    .name = plan_string(
		table->plan, metadata_string(table->ir, node, NODE_TITLE)),
	    .parent = parent,
	};

	row.type = base_row(table, node);
	declarations_add(table, row);
}

static void
add_enumerator(struct declarations *table, uint32_t parent,
    LLVMMetadataRef type, LLVMMetadataRef node)
{
	struct ir *ir = table->ir;
	g_autofree char *value = metadata_field(ir, node, "value");
	bool is_scoped = (LLVMDITypeGetFlags(type) & LLVMDIFlagEnumClass) != 0;

	declarations_add(table,
	    (struct plan_declaration){
		.kind = DECLARED_ENUMERATOR,
		.value = strtoull(value, NULL, 10),
		.name = qualified_name(table,
		    metadata_string(ir, node, ENUMERATOR_NAME),
		    is_scoped ? type : metadata_operand(ir, type, NODE_PARENT)),
		.type = parent,
		.parent = parent,
	    });
}

static void
add_elements(struct declarations *table, uint32_t parent, LLVMMetadataRef node)
{
	struct ir *ir = table->ir;
	g_autoptr(GPtrArray) elements =
	    metadata_operands(ir, metadata_operand(ir, node, TYPE_ELEMENTS));

	for (unsigned i = 0; i < elements->len; i++) {
		if (metadata_is(
			elements->pdata[i], LLVMDIEnumeratorMetadataKind))
			add_enumerator(table, parent, node, elements->pdata[i]);
		else
			add_member(table, parent, elements->pdata[i]);
	}
}

/* Each dimension but the first gets a row of its own. */
static void
describe_array(struct declarations *table, struct plan_declaration *row,
    LLVMMetadataRef node)
{
	struct ir *ir = table->ir;
	g_autoptr(GPtrArray) dimensions =
	    metadata_operands(ir, metadata_operand(ir, node, TYPE_ELEMENTS));

	for (unsigned i = dimensions->len; i-- > 0;) {
		LLVMMetadataRef dimension = dimensions->pdata[i];

		row->flags = 0;
		if (!metadata_number(ir, dimension, 0, &row->value)) {
			row->value = 0;
			if (metadata_operand(ir, dimension, 0) != NULL)
				row->flags = DECLARED_VARIABLE_LENGTH;
		} else if (row->value == UINT64_MAX) {
			row->value = 0;
			row->flags = DECLARED_INCOMPLETE;
		}
		if (i > 0)
			row->type = declarations_add(table, *row);
	}
}

/* The result comes first. A parameter with no type stands for "...". */
static uint32_t
add_signature(struct declarations *table, uint32_t parent, LLVMMetadataRef node)
{
	g_autoptr(GPtrArray) types = metadata_operands(
	    table->ir, metadata_operand(table->ir, node, TYPE_BASE));

	for (unsigned i = 1; i < types->len; i++)
		declarations_add(table,
		    (struct plan_declaration){.kind = DECLARED_PARAMETER,
			.type = declarations_type(table, types->pdata[i]),
			.parent = parent});
	return types->len > 0 ? declarations_type(table, types->pdata[0]) : 0;
}

static void
fill_type(struct declarations *table, LLVMMetadataRef node)
{
	uint32_t number = declarations_type(table, node);
	struct plan_declaration row = {
	    .kind = kind_of(table->ir, node),
	    .size = LLVMDITypeGetSizeInBits(node) / 8,
	    .name = declarations_name(table, node),
	};

	if (LLVMDITypeGetFlags(node) & LLVMDIFlagFwdDecl)
		row.flags |= DECLARED_INCOMPLETE;
	if (is_cxx_type(table->ir, node))
		row.flags |= DECLARED_IN_CXX;
	if (row.kind == DECLARED_SIGNATURE)
		row.type = add_signature(table, number, node);
	else if (row.kind >= DECLARED_POINTER && row.kind <= DECLARED_ENUM)
		row.type = base_row(table, node);
	if (row.kind == DECLARED_ARRAY)
		describe_array(table, &row, node);
	else if (row.kind >= DECLARED_ENUM)
		add_elements(table, number, node);
	*declarations_row(table, number) = row;
}

static void
add_listed_types(struct declarations *table, LLVMValueRef unit, unsigned list)
{
	g_autoptr(GPtrArray) nodes = metadata_operands(table->ir,
	    metadata_operand(table->ir, LLVMValueAsMetadata(unit), list));

	for (unsigned i = 0; i < nodes->len; i++)
		if (!metadata_is(nodes->pdata[i], LLVMDISubprogramMetadataKind))
			declarations_type(table, nodes->pdata[i]);
}

void
declarations_finish(struct declarations *table)
{
	LLVMModuleRef module = table->ir->module;
	unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu");
	g_autofree LLVMValueRef *units = g_new(LLVMValueRef, count);

	LLVMGetNamedMetadataOperands(module, "llvm.dbg.cu", units);
	for (unsigned i = 0; i < count; i++) {
		add_listed_types(table, units[i], UNIT_ENUMS);
		add_listed_types(table, units[i], UNIT_RETAINED_TYPES);
	}
	while (!g_queue_is_empty(&table->unfilled))
		fill_type(table, g_queue_pop_head(&table->unfilled));
}
