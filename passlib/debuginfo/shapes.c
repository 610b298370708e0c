#include <inttypes.h>
#include <string.h>

#include "debuginfo/declaration.h"
#include "debuginfo/dwarf_tags.h"
#include "debuginfo/metadata.h"
#include "debuginfo/shapes.h"

struct shapes {
	struct ir *ir;
	GHashTable *by_node;
	GHashTable *by_key; /* NULL for a key that several records have. */
	GPtrArray *memory;
	GQueue pointers; /* Nodes whose pointees are yet to be converted. */
};

struct part {
	struct member member;
	struct shape *shape;
	bool is_bit_field, is_base;
};

static struct shape *convert(struct shapes *, LLVMMetadataRef);

struct shapes *
shapes_new(struct ir *ir)
{
	struct shapes *shapes = g_new0(struct shapes, 1);

	shapes->ir = ir;
	shapes->by_node = g_hash_table_new(NULL, NULL);
	shapes->by_key =
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	shapes->memory = g_ptr_array_new_with_free_func(g_free);
	return shapes;
}

void
shapes_free(struct shapes *shapes)
{
	g_hash_table_unref(shapes->by_node);
	g_hash_table_unref(shapes->by_key);
	g_ptr_array_unref(shapes->memory);
	g_free(shapes);
}

static void *
keep(struct shapes *shapes, void *memory)
{
	g_ptr_array_add(shapes->memory, memory);
	return memory;
}

static const char *
name_of(struct shapes *shapes, LLVMMetadataRef node)
{
	size_t length;
	const char *name = LLVMDITypeGetName(node, &length);

	return length > 0 ? keep(shapes, g_strndup(name, length)) : "";
}

static struct shape *
shape_new(struct shapes *shapes, enum shape_kind kind, LLVMMetadataRef node)
{
	struct shape *shape = keep(shapes, g_new0(struct shape, 1));

	shape->kind = kind;
	shape->type.name = "";
	shape->type.size = LLVMDITypeGetSizeInBits(node) / 8;
	shape->type.alignment = MAX(shape->type.size & -shape->type.size, 1);
	return shape;
}

/* The table takes ownership of the key. */
static void
register_key(struct shapes *shapes, char *key, struct shape *shape)
{
	bool is_taken = g_hash_table_contains(shapes->by_key, key);

	g_hash_table_insert(shapes->by_key, key, is_taken ? NULL : shape);
}

/* LLVM's names lack template arguments, so the size tells instances apart. */
static char *
structure_key(const char *name, uint64_t size)
{
	return g_strdup_printf(
	    "%.*s %" PRIu64, (int)strcspn(name, "<."), name, size);
}

static void
name_record(struct shapes *shapes, struct shape *record, const char *name)
{
	record->type.name = name;
	if (*name != '\0')
		register_key(
		    shapes, structure_key(name, record->type.size), record);
}

static struct shape *
convert_base(struct shapes *shapes, LLVMMetadataRef node)
{
	return convert(shapes, metadata_operand(shapes->ir, node, TYPE_BASE));
}

static struct shape *
convert_typedef(struct shapes *shapes, LLVMMetadataRef node)
{
	struct shape *shape = convert_base(shapes, node);

	if (shape != NULL && shape->kind == SHAPE_RECORD &&
	    *shape->type.name == '\0')
		name_record(shapes, shape, name_of(shapes, node));
	return shape;
}

/* All of an array's dimensions become one. */
static struct shape *
convert_array(struct shapes *shapes, LLVMMetadataRef node)
{
	const struct shape *element = convert_base(shapes, node);

	if (element != NULL && element->kind == SHAPE_ARRAY)
		element = element->target;
	if (element == NULL || element->type.size == 0)
		return shape_new(shapes, SHAPE_SCALAR, node);

	struct shape *array = shape_new(shapes, SHAPE_ARRAY, node);

	array->target = element;
	if ((LLVMDITypeGetFlags(node) & LLVMDIFlagVector) == 0)
		array->type.alignment = element->type.alignment;
	array->type.stride = element->type.size;
	array->type.element = shape_type(element);
	array->is_open = array->type.size == 0;
	return array;
}

/* Adds what it takes to declare the member again, in another order. */
static void
describe_part(struct shapes *shapes, LLVMMetadataRef node, struct part *part)
{
	struct member *member = &part->member;

	member->alignment = MAX(
	    part->shape->type.alignment, LLVMDITypeGetAlignInBits(node) / 8);
	member->bits = part->is_bit_field ? LLVMDITypeGetSizeInBits(node) : 0;
	member->is_implicit = part->is_base ||
	    (LLVMDITypeGetFlags(node) & LLVMDIFlagArtificial) != 0;
	member->declaration =
	    keep(shapes, member_declaration(shapes->ir, node));
}

/* Returns false for an element that takes no fixed bytes of its record. */
static bool
convert_part(struct shapes *shapes, LLVMMetadataRef node, struct part *part)
{
	if (!metadata_is(node, LLVMDIDerivedTypeMetadataKind))
		return false;

	unsigned tag = LLVMGetDINodeTag(node), flags = LLVMDITypeGetFlags(node);

	if ((tag != TAG_MEMBER && tag != TAG_INHERITANCE) ||
	    (flags & (LLVMDIFlagStaticMember | LLVMDIFlagVirtual)) != 0)
		return false;

	struct shape *shape = convert_base(shapes, node);
	uint64_t bit = LLVMDITypeGetOffsetInBits(node);

	if (shape == NULL ||
	    (shape->kind == SHAPE_RECORD && shape->type.member_count == 0 &&
		shape->type.size <= 1))
		return false;
	*part = (struct part){{.name = name_of(shapes, node),
				  .offset = bit / 8,
				  .size = shape->type.size,
				  .type = shape_type(shape)},
	    shape, (flags & LLVMDIFlagBitField) != 0, tag == TAG_INHERITANCE};
	if (part->is_bit_field)
		part->member.size =
		    (bit % 8 + LLVMDITypeGetSizeInBits(node) + 7) / 8;
	describe_part(shapes, node, part);
	return true;
}

static int
compare_parts(const void *left, const void *right)
{
	uint64_t a = ((const struct part *)left)->member.offset;
	uint64_t b = ((const struct part *)right)->member.offset;

	return (a > b) - (a < b);
}

/* Bit-fields that share a byte are accessed together: give them one extent. */
static void
join_bit_fields(struct part *parts, size_t count)
{
	for (size_t first = 0, next; first < count; first = next) {
		uint64_t start = parts[first].member.offset;
		uint64_t end = start + parts[first].member.size;

		for (next = first + 1;
		    next < count && parts[first].is_bit_field &&
		    parts[next].is_bit_field && parts[next].member.offset < end;
		    next++)
			end = MAX(end,
			    parts[next].member.offset +
				parts[next].member.size);
		for (size_t i = first; i < next; i++) {
			parts[i].member.offset = start;
			parts[i].member.size = end - start;
		}
	}
}

static void
set_parts(struct shapes *shapes, struct shape *record, struct part *parts,
    size_t count)
{
	struct member *members = keep(shapes, g_new(struct member, count));

	record->parts = keep(shapes, g_new(const struct shape *, count));
	for (size_t i = 0; i < count; i++) {
		members[i] = parts[i].member;
		record->parts[i] = parts[i].shape;
		/* Older code declares a flexible array with one element. */
		record->is_open = parts[i].shape->is_open ||
		    (parts[i].shape->kind == SHAPE_ARRAY &&
			parts[i].shape->type.size ==
			    parts[i].shape->type.stride);
		/* What follows a base class may lie in its padding. */
		if (parts[i].is_base && i + 1 < count)
			members[i].size = MIN(members[i].size,
			    parts[i + 1].member.offset - members[i].offset);
	}
	record->type.members = members;
	record->type.member_count = count;
}

/* The size of a packed record need not be a multiple of its members'. */
static void
describe_record(struct shapes *shapes, LLVMMetadataRef node, struct type *type)
{
	uint64_t alignment = MAX(LLVMDITypeGetAlignInBits(node) / 8, 1);

	for (size_t i = 0; i < type->member_count; i++)
		alignment = MAX(alignment, type->members[i].alignment);
	type->alignment =
	    type->size != 0 ? MIN(type->alignment, alignment) : alignment;
	type->keyword = type_keyword(node);
	type->file = keep(shapes, type_file(shapes->ir, node));
	type->line = LLVMDITypeGetLine(node);
}

static struct shape *
convert_record(struct shapes *shapes, LLVMMetadataRef node)
{
	struct ir *ir = shapes->ir;
	struct shape *record = shape_new(shapes, SHAPE_RECORD, node);
	g_autoptr(GPtrArray) elements =
	    metadata_operands(ir, metadata_operand(ir, node, TYPE_ELEMENTS));
	g_autoptr(GArray) parts =
	    g_array_new(false, false, sizeof(struct part));
	struct part part;

	for (unsigned i = 0; i < elements->len; i++)
		if (convert_part(shapes, elements->pdata[i], &part))
			g_array_append_val(parts, part);
	g_array_sort(parts, compare_parts);
	join_bit_fields((struct part *)parts->data, parts->len);
	set_parts(shapes, record, (struct part *)parts->data, parts->len);
	if (record->type.size == 0 && parts->len == 0)
		return NULL;
	name_record(shapes, record, name_of(shapes, node));
	describe_record(shapes, node, &record->type);

	const char *tag = metadata_string(ir, node, TYPE_IDENTIFIER);

	if (*tag == '\0')
		tag = record->type.name;
	if (*tag != '\0')
		register_key(shapes, g_strdup(tag), record);
	return record;
}

/* A complex number and a pointer to a method are aligned as their halves. */
static struct shape *
convert_scalar(struct shapes *shapes, LLVMMetadataRef node)
{
	struct shape *scalar = shape_new(shapes, SHAPE_SCALAR, node);

	if (LLVMGetDINodeTag(node) == TAG_MEMBER_POINTER ?
		scalar->type.size > sizeof(uint64_t) :
		g_str_has_prefix(name_of(shapes, node), "complex"))
		scalar->type.alignment /= 2;
	return scalar;
}

static struct shape *
convert_by_tag(struct shapes *shapes, LLVMMetadataRef node)
{
	switch (LLVMGetDINodeTag(node)) {
	case TAG_TYPEDEF:
		return convert_typedef(shapes, node);
	case TAG_CONST:
	case TAG_VOLATILE:
	case TAG_RESTRICT:
	case TAG_ATOMIC:
		return convert_base(shapes, node);
	case TAG_POINTER:
	case TAG_REFERENCE:
	case TAG_RVALUE_REFERENCE:
		g_queue_push_tail(&shapes->pointers, node);
		return shape_new(shapes, SHAPE_POINTER, node);
	case TAG_ARRAY:
		return convert_array(shapes, node);
	case TAG_STRUCTURE:
	case TAG_CLASS:
	case TAG_UNION:
		return convert_record(shapes, node);
	default:
		return convert_scalar(shapes, node);
	}
}

static struct shape *
convert(struct shapes *shapes, LLVMMetadataRef node)
{
	void *shape;

	if (!metadata_is(node, LLVMDIBasicTypeMetadataKind) &&
	    !metadata_is(node, LLVMDIDerivedTypeMetadataKind) &&
	    !metadata_is(node, LLVMDICompositeTypeMetadataKind))
		return NULL;
	if (g_hash_table_lookup_extended(shapes->by_node, node, NULL, &shape))
		return shape;
	/* A malformed type that contains itself finds this. */
	g_hash_table_insert(shapes->by_node, node, NULL);
	shape = convert_by_tag(shapes, node);
	g_hash_table_insert(shapes->by_node, node, shape);
	return shape;
}

const struct shape *
shapes_add(struct shapes *shapes, LLVMMetadataRef type)
{
	const struct shape *shape = convert(shapes, type);
	LLVMMetadataRef pointer;

	while ((pointer = g_queue_pop_head(&shapes->pointers)) != NULL)
		convert(shapes, pointer)->target =
		    convert_base(shapes, pointer);
	return shape;
}

const struct shape *
shapes_tagged(struct shapes *shapes, LLVMMetadataRef node)
{
	return g_hash_table_lookup(
	    shapes->by_key, metadata_string(shapes->ir, node, 0));
}

const struct shape *
shapes_by_structure(struct shapes *shapes, LLVMTypeRef type)
{
	if (LLVMGetTypeKind(type) != LLVMStructTypeKind ||
	    !LLVMTypeIsSized(type) || LLVMGetStructName(type) == NULL)
		return NULL;

	/* As in "class.space::name.12". */
	const char *name = LLVMGetStructName(type);
	const char *end = strrchr(name, ':');

	if (end == NULL && (end = strchr(name, '.')) == NULL)
		return NULL;

	g_autofree char *key =
	    structure_key(end + 1, LLVMABISizeOfType(shapes->ir->layout, type));

	return g_hash_table_lookup(shapes->by_key, key);
}

const struct type *
shapes_piece(
    struct shapes *shapes, struct shape_location location, uint64_t size)
{
	const struct type *whole = &location.shape->type;

	if (location.shape->kind == SHAPE_ARRAY) {
		location_descend(&location);
		return shapes_piece(shapes, location, size);
	}

	size_t count = members_through(whole, location.offset);

	if (count == 0)
		return NULL;

	struct type *piece = keep(shapes, g_new(struct type, 1));
	struct member *member = keep(shapes, g_new(struct member, 1));
	struct shape_location inner = {location.shape->parts[count - 1],
	    location.offset - whole->members[count - 1].offset};

	*member = (struct member){.name = whole->members[count - 1].name,
	    .size = size,
	    .type = shapes_piece(shapes, inner, size)};
	*piece = (struct type){.name = whole->name,
	    .size = size,
	    .members = member,
	    .member_count = 1};
	return piece;
}
