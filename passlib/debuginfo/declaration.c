/*
 * A declaration is built from its name outwards: each pointer, array and
 * function wraps the text so far, and the innermost type goes in front.
 */
#include "debuginfo/declaration.h"

#include <inttypes.h>
#include <string.h>

#include "debuginfo/dwarf_tags.h"
#include "debuginfo/metadata.h"

enum { NODE_FILE = 0, NODE_NAME = 2 };

/* A declaration that visits more types than this is left unwritten. */
#define MAX_TYPES 200

struct writer {
	struct ir *ir;
	unsigned types;
	bool has_failed;
};

static void declare(struct writer *, GString *text, LLVMMetadataRef type);
static void declare_member(struct writer *, GString *text, LLVMMetadataRef);

static unsigned
tag_of(LLVMMetadataRef node)
{
	return node != NULL ? LLVMGetDINodeTag(node) : 0;
}

static LLVMMetadataRef
base_of(struct writer *writer, LLVMMetadataRef node)
{
	return metadata_operand(writer->ir, node, TYPE_BASE);
}

static void
prepend_word(GString *text, const char *word)
{
	if (text->len != 0)
		g_string_prepend_c(text, ' ');
	g_string_prepend(text, word);
}

const char *
type_keyword(LLVMMetadataRef type)
{
	switch (tag_of(type)) {
	case TAG_CLASS:
		return "class";
	case TAG_UNION:
		return "union";
	case TAG_ENUMERATION:
		return "enum";
	default:
		return "struct";
	}
}

/* The C++ library's inline namespaces, such as __cxx11, are left out. */
static void
prepend_name(struct writer *writer, GString *text, LLVMMetadataRef node)
{
	prepend_word(text, metadata_string(writer->ir, node, NODE_NAME));
	while (node = metadata_operand(writer->ir, node, SCOPE_PARENT),
	    metadata_is(node, LLVMDINamespaceMetadataKind) ||
		metadata_is(node, LLVMDICompositeTypeMetadataKind)) {
		const char *name = metadata_string(writer->ir, node, NODE_NAME);
		bool is_cxx = metadata_is(node, LLVMDINamespaceMetadataKind) ||
		    *metadata_string(writer->ir, node, TYPE_IDENTIFIER) != '\0';

		if (is_cxx && *name != '\0' && strcmp(name, "__cxx11") != 0 &&
		    strcmp(name, "__1") != 0)
			g_string_prepend(g_string_prepend(text, "::"), name);
	}
}

static void
prepend_body(struct writer *writer, GString *text, LLVMMetadataRef record)
{
	g_autoptr(GPtrArray) members = metadata_operands(
	    writer->ir, metadata_operand(writer->ir, record, TYPE_ELEMENTS));
	g_autoptr(GString) body = g_string_new("{ ");

	for (unsigned n = 0; n < members->len; n++) {
		g_autoptr(GString) member = g_string_new(NULL);

		if (tag_of(members->pdata[n]) != TAG_MEMBER)
			continue;
		declare_member(writer, member, members->pdata[n]);
		g_string_append_printf(body, "%s; ", member->str);
	}
	prepend_word(text, g_string_append_c(body, '}')->str);
}

/* Only the types of C++ have identifiers, and they need no keyword. */
static void
declare_tagged(struct writer *writer, GString *text, LLVMMetadataRef type)
{
	bool has_name = *metadata_string(writer->ir, type, NODE_NAME) != '\0';

	if (has_name)
		prepend_name(writer, text, type);
	else if (tag_of(type) != TAG_ENUMERATION)
		prepend_body(writer, text, type);
	else
		writer->has_failed = true;
	if (!has_name ||
	    *metadata_string(writer->ir, type, TYPE_IDENTIFIER) == '\0')
		prepend_word(text, type_keyword(type));
}

static void
declare_pointer(struct writer *writer, GString *text, LLVMMetadataRef type,
    const char *sign)
{
	LLVMMetadataRef target = base_of(writer, type);

	g_string_prepend(text, sign);
	if (tag_of(target) == TAG_ARRAY || tag_of(target) == TAG_FUNCTION)
		g_string_append_c(g_string_prepend_c(text, '('), ')');
	declare(writer, text, target);
}

static void
declare_qualified(struct writer *writer, GString *text, LLVMMetadataRef type,
    const char *qualifier)
{
	LLVMMetadataRef base = base_of(writer, type);
	unsigned tag = tag_of(base);
	bool is_outermost = tag == 0 || tag == TAG_BASIC ||
	    tag == TAG_TYPEDEF || tag == TAG_STRUCTURE || tag == TAG_CLASS;

	if (!is_outermost)
		prepend_word(text, qualifier);
	declare(writer, text, base);
	if (is_outermost)
		prepend_word(text, qualifier);
}

static void
declare_array(struct writer *writer, GString *text, LLVMMetadataRef type)
{
	g_autoptr(GPtrArray) dimensions = metadata_operands(
	    writer->ir, metadata_operand(writer->ir, type, TYPE_ELEMENTS));
	uint64_t count;

	writer->has_failed |=
	    (LLVMDITypeGetFlags(type) & LLVMDIFlagVector) != 0;
	for (unsigned n = 0; n < dimensions->len; n++) {
		if (metadata_number(
			writer->ir, dimensions->pdata[n], 0, &count) &&
		    count != UINT64_MAX)
			g_string_append_printf(text, "[%" PRIu64 "]", count);
		else
			g_string_append(text, "[]");
	}
	declare(writer, text, base_of(writer, type));
}

/* A signature starts with the result. A parameter of no type is "...". */
static void
declare_function(struct writer *writer, GString *text, LLVMMetadataRef type)
{
	g_autoptr(GPtrArray) signature =
	    metadata_operands(writer->ir, base_of(writer, type));

	g_string_append(text, signature->len > 1 ? "(" : "(void");
	for (unsigned n = 1; n < signature->len; n++) {
		g_autoptr(GString) parameter = g_string_new(NULL);

		if (signature->pdata[n] != NULL)
			declare(writer, parameter, signature->pdata[n]);
		else if (n > 1)
			g_string_assign(parameter, "...");
		g_string_append_printf(
		    text, "%s%s", n > 1 ? ", " : "", parameter->str);
	}
	g_string_append_c(text, ')');
	declare(writer, text, signature->len > 0 ? signature->pdata[0] : NULL);
}

static void
declare(struct writer *writer, GString *text, LLVMMetadataRef type)
{
	static const char *const words[] = {[TAG_POINTER] = "*",
	    [TAG_REFERENCE] = "&",
	    [TAG_RVALUE_REFERENCE] = "&&",
	    [TAG_CONST] = "const",
	    [TAG_VOLATILE] = "volatile",
	    [TAG_RESTRICT] = "__restrict",
	    [TAG_ATOMIC] = "_Atomic"};
	unsigned tag = tag_of(type);
	const char *word = tag < G_N_ELEMENTS(words) ? words[tag] : NULL;

	if (++writer->types > MAX_TYPES) {
		writer->has_failed = true;
		return;
	}
	if (type == NULL)
		prepend_word(text, "void");
	else if (word != NULL && g_ascii_ispunct(*word) && *word != '_')
		declare_pointer(writer, text, type, word);
	else if (word != NULL)
		declare_qualified(writer, text, type, word);
	else if (tag == TAG_BASIC || tag == TAG_TYPEDEF)
		prepend_name(writer, text, type);
	else if (tag == TAG_ARRAY)
		declare_array(writer, text, type);
	else if (tag == TAG_FUNCTION)
		declare_function(writer, text, type);
	else if (metadata_is(type, LLVMDICompositeTypeMetadataKind))
		declare_tagged(writer, text, type);
	else
		writer->has_failed = true;
}

static void
declare_member(struct writer *writer, GString *text, LLVMMetadataRef member)
{
	g_string_assign(text, metadata_string(writer->ir, member, NODE_NAME));
	declare(writer, text, base_of(writer, member));
	if (LLVMDITypeGetFlags(member) & LLVMDIFlagBitField)
		g_string_append_printf(
		    text, " : %" PRIu64, LLVMDITypeGetSizeInBits(member));
	else if (LLVMDITypeGetAlignInBits(member) != 0)
		g_string_append_printf(text, " __attribute__((aligned(%u)))",
		    LLVMDITypeGetAlignInBits(member) / 8);
}

char *
member_declaration(struct ir *ir, LLVMMetadataRef member)
{
	struct writer writer = {.ir = ir};
	GString *text = g_string_new(NULL);

	declare_member(&writer, text, member);
	if (writer.has_failed)
		g_string_truncate(text, 0);
	return g_string_free(text, false);
}

char *
type_file(struct ir *ir, LLVMMetadataRef type)
{
	LLVMMetadataRef file = metadata_operand(ir, type, NODE_FILE);
	unsigned length = 0;
	const char *name = metadata_is(file, LLVMDIFileMetadataKind) ?
	    LLVMDIFileGetFilename(file, &length) :
	    "";

	return length != 0 ? g_strndup(name, length) : g_strdup("");
}
