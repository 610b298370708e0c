#include "debug/symbols/types.h"

#include <inttypes.h>

#define NESTING_MAX 32
#define NAME_LENGTH_MAX 65536

#define BASIC(word, what, bytes) \
	{.kind = DECLARED_##what, .name = (word), .size = (bytes)}

static const struct declaration basic_types[] = {
    [TYPE_BOOL] = BASIC("bool", BOOL, 1),
    [TYPE_CHAR] = BASIC("char", SIGNED_CHAR, 1),
    [TYPE_SIGNED_CHAR] = BASIC("signed char", SIGNED_CHAR, 1),
    [TYPE_UNSIGNED_CHAR] = BASIC("unsigned char", UNSIGNED_CHAR, 1),
    [TYPE_SHORT] = BASIC("short", SIGNED, 2),
    [TYPE_UNSIGNED_SHORT] = BASIC("unsigned short", UNSIGNED, 2),
    [TYPE_INT] = BASIC("int", SIGNED, 4),
    [TYPE_UNSIGNED] = BASIC("unsigned int", UNSIGNED, 4),
    [TYPE_LONG] = BASIC("long", SIGNED, 8),
    [TYPE_UNSIGNED_LONG] = BASIC("unsigned long", UNSIGNED, 8),
    [TYPE_INT128] = BASIC("__int128", SIGNED, 16),
    [TYPE_UNSIGNED_INT128] = BASIC("unsigned __int128", UNSIGNED, 16),
    [TYPE_FLOAT] = BASIC("float", FLOAT, 4),
    [TYPE_DOUBLE] = BASIC("double", FLOAT, 8),
    [TYPE_LONG_DOUBLE] = BASIC("long double", FLOAT, 16),
    [TYPE_CODE] = BASIC("", SIGNATURE, 1),
};

const struct declaration *
type_basic(enum basic_type which)
{
	return &basic_types[which];
}

static guint
derived_hash(gconstpointer key)
{
	const struct declaration *type = key;

	return g_direct_hash(type->type) * 31 + (guint)type->value;
}

static gboolean
derived_equal(gconstpointer a, gconstpointer b)
{
	const struct declaration *x = a, *y = b;

	return x->kind == y->kind && x->type == y->type && x->value == y->value;
}

static const struct declaration *
derive(struct declaration type)
{
	static GHashTable *derived;

	if (derived == NULL)
		derived = g_hash_table_new(derived_hash, derived_equal);
	if (!g_hash_table_contains(derived, &type))
		g_hash_table_add(derived, g_memdup2(&type, sizeof(type)));
	return g_hash_table_lookup(derived, &type);
}

const struct declaration *
type_pointer_to(const struct declaration *target)
{
	return derive((struct declaration){
	    .kind = DECLARED_POINTER, .name = "", .type = target});
}

const struct declaration *
type_array_of(const struct declaration *element, uint64_t count)
{
	return derive((struct declaration){.kind = DECLARED_ARRAY,
	    .name = "",
	    .type = element,
	    .value = count});
}

const struct declaration *
type_resolve(const struct declaration *type)
{
	while (type != NULL && type->kind >= DECLARED_CONST &&
	    type->kind <= DECLARED_TYPEDEF)
		type = type->type;
	return type != NULL && type->definition != NULL ? type->definition :
							  type;
}

static bool
is_among(const struct declaration *type, enum declaration_kind first,
    enum declaration_kind last)
{
	type = type_resolve(type);
	return type != NULL && type->kind >= first && type->kind <= last;
}

bool
type_is(const struct declaration *type, enum declaration_kind kind)
{
	return is_among(type, kind, kind);
}

bool
type_is_record(const struct declaration *type)
{
	return is_among(type, DECLARED_STRUCT, DECLARED_UNION);
}

bool
type_is_reference(const struct declaration *type)
{
	return is_among(type, DECLARED_REFERENCE, DECLARED_RVALUE_REFERENCE);
}

bool
type_is_integer(const struct declaration *type)
{
	return is_among(type, DECLARED_SIGNED, DECLARED_BOOL) ||
	    type_is(type, DECLARED_ENUM);
}

bool
type_is_signed(const struct declaration *type)
{
	if (type_is(type, DECLARED_ENUM))
		type = type_target(type);
	return type_is(type, DECLARED_SIGNED) ||
	    type_is(type, DECLARED_SIGNED_CHAR);
}

bool
type_is_character(const struct declaration *type)
{
	return is_among(type, DECLARED_SIGNED_CHAR, DECLARED_UNSIGNED_CHAR) &&
	    type_size(type) == 1;
}

const struct declaration *
type_target(const struct declaration *type)
{
	type = type_resolve(type);
	return type != NULL ? type->type : NULL;
}

uint64_t
type_size(const struct declaration *type)
{
	uint64_t count = 1;

	for (; type_is(type, DECLARED_ARRAY); type = type_target(type))
		if (!g_uint64_checked_mul(
			&count, count, type_resolve(type)->value))
			return 0;
	type = type_resolve(type);
	if (type == NULL)
		return 0;
	uint64_t size =
	    is_among(type, DECLARED_POINTER, DECLARED_RVALUE_REFERENCE) ?
	    sizeof(uint64_t) :
	    type->size;

	return g_uint64_checked_mul(&size, size, count) ? size : 0;
}

static const char *
keyword_of(const struct declaration *type)
{
	static const char *const words[] = {[DECLARED_ENUM] = "enum",
	    [DECLARED_STRUCT] = "struct",
	    [DECLARED_CLASS] = "class",
	    [DECLARED_UNION] = "union"};

	return words[type->kind];
}

/* A declaration is built from its name outwards. */
struct writer {
	GString *qualifiers, *declarator;
	unsigned depth;
	int indent; /* Of the members to be shown, or -1 for none. */
};

static void declare(GString *out, const struct declaration *, const char *name,
    unsigned depth, int indent);

static void
write_parameters(struct writer *writer, const struct declaration *signature)
{
	GString *text = writer->declarator;

	g_string_append(text, signature->children != NULL ? "(" : "(void");
	FOR_CHILDREN (parameter, signature) {
		if (parameter->type == NULL || text->len > NAME_LENGTH_MAX)
			g_string_append(text, "...");
		else
			declare(text, parameter->type, "",
			    writer->depth + NESTING_MAX / 4, -1);
		if (parameter->next != NULL)
			g_string_append(text, ", ");
	}
	g_string_append_c(text, ')');
}

static void
write_pointer(struct writer *writer, const struct declaration *type)
{
	static const char *const signs[] = {"*", "&", "&&"};
	const struct declaration *target =
	    writer->indent >= 0 ? type_resolve(type->type) : type->type;
	GString *text = writer->declarator, *qualifiers = writer->qualifiers;

	if (qualifiers->len != 0) {
		g_string_truncate(
		    qualifiers, qualifiers->len - (text->len == 0));
		g_string_prepend_c(
		    g_string_prepend(text, qualifiers->str), ' ');
		g_string_truncate(qualifiers, 0);
	}
	g_string_prepend(text, signs[type->kind - DECLARED_POINTER]);
	if (target != NULL &&
	    (target->kind == DECLARED_ARRAY ||
		target->kind == DECLARED_SIGNATURE))
		g_string_append_c(g_string_prepend_c(text, '('), ')');
}

/* Returns false at a type that is written by its name. */
static bool
wrap_declarator(struct writer *writer, const struct declaration *type)
{
	if (type->kind >= DECLARED_POINTER &&
	    type->kind <= DECLARED_RVALUE_REFERENCE)
		write_pointer(writer, type);
	else if (type->kind == DECLARED_CONST)
		g_string_append(writer->qualifiers, "const ");
	else if (type->kind == DECLARED_VOLATILE)
		g_string_append(writer->qualifiers, "volatile ");
	else if (type->kind == DECLARED_ARRAY && type->flags != 0)
		g_string_append(writer->declarator, "[]");
	else if (type->kind == DECLARED_ARRAY)
		g_string_append_printf(
		    writer->declarator, "[%" PRIu64 "]", type->value);
	else if (type->kind == DECLARED_SIGNATURE)
		write_parameters(writer, type);
	else
		return type->kind == DECLARED_TYPEDEF &&
		    (*type->name == '\0' || writer->indent >= 0);
	return true;
}

static void
write_enumerators(GString *out, const struct declaration *type)
{
	uint64_t expected = 0;

	g_string_append_c(out, '{');
	FOR_CHILDREN (item, type) {
		g_string_append(out, item->name);
		if (item->value != expected)
			g_string_append_printf(
			    out, " = %" PRId64, (int64_t)item->value);
		expected = item->value + 1;
		if (item->next != NULL)
			g_string_append(out, ", ");
	}
	g_string_append_c(out, '}');
}

static void
write_members(
    GString *out, const struct declaration *type, const struct writer *writer)
{
	const char *separator = ": ";

	FOR_CHILDREN (base, type) {
		if (base->kind != DECLARED_BASE_CLASS)
			continue;
		declare(g_string_append(out, separator), base->type, "",
		    writer->depth + 1, -1);
		separator = ", ";
	}
	g_string_append(out, *separator == ',' ? " {\n" : "{\n");
	if (type->flags & DECLARED_INCOMPLETE)
		g_string_append(out, "    <incomplete type>\n");
	FOR_CHILDREN (member, type) {
		bool is_anonymous = type_is_record(member->type) &&
		    *member->type->name == '\0' &&
		    member->type == type_resolve(member->type);

		if (member->kind != DECLARED_MEMBER ||
		    out->len > NAME_LENGTH_MAX)
			continue;
		g_string_append_printf(out, "%*s", writer->indent + 4, "");
		declare(out, member->type, member->name, writer->depth + 1,
		    is_anonymous ? writer->indent + 4 : -1);
		if (member->size != 0)
			g_string_append_printf(
			    out, " : %" PRIu64, member->size);
		g_string_append(out, ";\n");
	}
	g_string_append_printf(out, "%*s}", writer->indent, "");
}

static void
write_tagged(
    GString *out, const struct declaration *type, const struct writer *writer)
{
	bool has_name = *type->name != '\0';

	if (!has_name || writer->indent >= 0 ||
	    !(type->flags & DECLARED_IN_CXX))
		g_string_append_printf(out, "%s ", keyword_of(type));
	g_string_append(out, type->name);
	if (writer->indent < 0) {
		g_string_append(out, has_name ? "" : "{...}");
		return;
	}
	g_string_append(out, has_name ? " " : "");
	if (type->kind == DECLARED_ENUM)
		write_enumerators(out, type);
	else
		write_members(out, type_resolve(type), writer);
}

static void
declare(GString *out, const struct declaration *type, const char *name,
    unsigned depth, int indent)
{
	g_autoptr(GString) qualifiers = g_string_new(NULL);
	g_autoptr(GString) declarator = g_string_new(name);
	struct writer writer = {qualifiers, declarator, depth, indent};

	if (depth > NESTING_MAX) {
		g_string_append(out, "...");
		return;
	}
	while (type != NULL && wrap_declarator(&writer, type))
		type = type->type;
	g_string_append(out, qualifiers->str);
	if (type != NULL && type->kind >= DECLARED_ENUM)
		write_tagged(out, type, &writer);
	else
		g_string_append(out, type != NULL ? type->name : "void");
	if (declarator->len != 0)
		g_string_append_printf(out, " %s", declarator->str);
}

void
type_write(GString *out, const struct declaration *type, const char *name)
{
	declare(out, type, name, 0, -1);
}

void
type_write_body(GString *out, const struct declaration *type)
{
	declare(out, type, "", 0, 0);
}

static const struct declaration *
member_holding(const struct declaration *record, uint64_t offset, uint64_t size)
{
	FOR_CHILDREN (member, record) {
		uint64_t within = offset - member->value / 8;

		if (member->size == 0 && member->flags == 0 &&
		    offset >= member->value / 8 &&
		    within + size <= type_size(member->type))
			return member;
	}
	return NULL;
}

const struct declaration *
type_find_part(const struct declaration *type, uint64_t offset, uint64_t size,
    GString *path)
{
	for (unsigned depth = 0; depth < NESTING_MAX; depth++) {
		uint64_t stride = type_size(type_target(type));
		const struct declaration *member = type_is_record(type) ?
		    member_holding(type_resolve(type), offset, size) :
		    NULL;

		if (type_is(type, DECLARED_ARRAY) && stride >= MAX(size, 1)) {
			g_string_append_printf(
			    path, "[%" PRIu64 "]", offset / stride);
			offset %= stride;
			type = type_target(type);
		} else if (member != NULL) {
			if (*member->name != '\0')
				g_string_append_printf(
				    path, ".%s", member->name);
			offset -= member->value / 8;
			type = member->type;
		} else {
			break;
		}
	}
	return offset == 0 && size == type_size(type) ? type : NULL;
}
