/* Writes the classes of libstdc++ as its printers for gdb do. */
#include <inttypes.h>
#include <string.h>

#include "debug/expression/collections.h"
#include "debug/expression/printer.h"
#include "debug/expression/quoting.h"
#include "debug/expression/templates.h"
#include "debug/expression/wrappers.h"

/* Printing reads no more elements of one collection, whatever the style. */
#define ELEMENTS_MAX (1 << 18)

static void
write_container(struct printer *printer, const struct container *container)
{
	struct value first = container_element(container, 0);

	if (container->certainty > BYTE_LAST_SEEN) {
		write_absence(printer, container->certainty);
		return;
	}
	if (container->kind == CONTAINER_STRING) {
		string_write(printer->out, printer->target, &first,
		    container->length, STRING_COUNTED, printer->style.elements);
		return;
	}
	g_string_append_printf(printer->out,
	    "std::vector%s of length %" PRIu64 ", capacity %" PRIu64 "%s",
	    container->kind == CONTAINER_BITS ? "<bool>" : "",
	    container->length, container->capacity,
	    container->certainty == BYTE_LAST_SEEN ? " when last seen" : "");
	if (container->length == 0)
		return;
	g_string_append(printer->out, " = ");
	if (printer->style.is_brief)
		g_string_append(printer->out, "{...}");
	else
		write_elements(printer, container, false);
}

static void
write_member(struct printer *printer, const char *before,
    const struct value *record, const char *path)
{
	struct value member = {.certainty = BYTE_UNKNOWN};

	value_member_at(printer->target, record, path, &member);
	g_string_append(printer->out, before);
	write_value(printer, &member);
}

static void
write_entry(struct printer *printer, const struct collection *collection,
    const struct value *element, unsigned index)
{
	if (collection->is_map) {
		write_member(printer, "[", element, "first");
		write_member(printer, "] = ", element, "second");
		return;
	}
	if (collection->kind != COLLECTION_DEQUE)
		g_string_append_printf(printer->out, "[%u] = ", index);
	write_value(printer, element);
}

static void
write_entries(struct printer *printer, const struct collection *collection)
{
	uint64_t wanted =
	    MIN(MIN(printer->style.elements, ELEMENTS_MAX), collection->length);
	g_autoptr(GArray) elements =
	    collection_elements(printer->target, collection, wanted);
	GString *out = g_string_append_c(printer->out, '{');
	unsigned i;

	for (i = 0; i < elements->len && out->len < printer->end; i++) {
		g_string_append(out, i != 0 ? ", " : "");
		write_entry(printer, collection,
		    &g_array_index(elements, struct value, i), i);
	}
	if (elements->len < wanted) {
		g_string_append(out, i != 0 ? ", " : "");
		write_absence(printer, BYTE_UNKNOWN);
	}
	g_string_append(out, i < collection->length ? "...}" : "}");
}

static void
write_collection(struct printer *printer, const struct collection *collection)
{
	GString *out = printer->out;
	uint64_t length = collection->length;

	if (collection->certainty > BYTE_LAST_SEEN) {
		write_absence(printer, collection->certainty);
		return;
	}
	if (collection->kind == COLLECTION_LIST)
		g_string_append_printf(out, "%s%s", length == 0 ? "empty " : "",
		    collection->template);
	else
		g_string_append_printf(out, "%s with %" PRIu64 " element%s",
		    collection->template, length, length == 1 ? "" : "s");
	if (collection->certainty == BYTE_LAST_SEEN)
		g_string_append(out, " when last seen");
	if (length == 0)
		return;
	g_string_append(out, " = ");
	if (printer->style.is_brief)
		g_string_append(out, "{...}");
	else
		write_entries(printer, collection);
}

/* Writes "std::optional", and with `has_argument` "std::optional<int>". */
static void
write_title(
    struct printer *printer, const struct value *value, bool has_argument)
{
	const char *name = type_resolve(value->type)->name;
	g_autofree char *argument = template_argument(name, 0);

	g_string_append_len(printer->out, name, (gssize)strcspn(name, "<"));
	if (has_argument)
		g_string_append_printf(printer->out, "<%s>", argument);
}

/* The weak count is kept one too high while there is any owner. */
static void
write_use_counts(struct printer *printer, const struct value *shared)
{
	struct target *target = printer->target;
	enum certainty certainty = BYTE_KNOWN;
	uint64_t address, uses, weak;
	struct value counts;

	if (!value_member_at(target, shared, "_M_refcount._M_pi", &counts) ||
	    !number_member_at(
		target, shared, "_M_refcount._M_pi", &address, &certainty) ||
	    certainty != BYTE_KNOWN)
		return;
	counts = value_pointee(target, &counts);
	if (address == 0)
		g_string_append(printer->out, " (empty)");
	else if (number_member_at(
		     target, &counts, "_M_use_count", &uses, &certainty) &&
	    number_member_at(
		target, &counts, "_M_weak_count", &weak, &certainty) &&
	    certainty == BYTE_KNOWN)
		g_string_append_printf(printer->out,
		    " (use count %d, weak count %d)", (int)uses,
		    (int)(weak - 1));
}

static void
write_smart_pointer(struct printer *printer, const struct value *value,
    const struct value *pointer)
{
	write_title(printer, value, true);
	write_use_counts(printer, value);
	g_string_append(printer->out, " = {get() = ");
	write_value(printer, pointer);
	g_string_append_c(printer->out, '}');
}

static void
write_iterator(struct printer *printer, const struct value *pointer)
{
	struct value element = value_pointee(printer->target, pointer);

	if (element.address == 0 && element.certainty == BYTE_KNOWN)
		g_string_append(printer->out, "non-dereferenceable iterator");
	else
		write_value(printer, &element);
}

static bool
write_optional(struct printer *printer, const struct value *value)
{
	enum certainty certainty = BYTE_KNOWN;
	uint64_t is_engaged;

	if (!number_member_at(printer->target, value, "_M_payload._M_engaged",
		&is_engaged, &certainty) ||
	    certainty == BYTE_LAST_SEEN)
		return false;
	if (certainty != BYTE_KNOWN) {
		write_absence(printer, certainty);
		return true;
	}
	write_title(printer, value, true);
	if (is_engaged != 0)
		write_member(printer, " = {[contained value] = ", value,
		    "_M_payload._M_payload._M_value");
	g_string_append(
	    printer->out, is_engaged != 0 ? "}" : " [no contained value]");
	return true;
}

/* These are "..." in a brief style, like any other structure. */
static bool
write_small_class(struct printer *printer, const struct value *value)
{
	struct value pointer = *value;

	if (type_instantiates(value->type, "std::optional"))
		return write_optional(printer, value);
	if (type_instantiates(value->type, "std::pair")) {
		write_member(printer, "{first = ", value, "first");
		write_member(printer, ", second = ", value, "second");
		g_string_append_c(printer->out, '}');
		return true;
	}
	if (!iterator_unwrap(printer->target, &pointer))
		return false;
	write_iterator(printer, &pointer);
	return true;
}

bool
write_library_class(struct printer *printer, const struct value *value)
{
	struct target *target = printer->target;
	struct container container;
	struct collection collection;
	struct value inner = *value;

	if (container_of(target, value, &container)) {
		write_container(printer, &container);
	} else if (collection_of(target, value, &collection)) {
		write_collection(printer, &collection);
	} else if (smart_pointer_unwrap(target, &inner)) {
		write_smart_pointer(printer, value, &inner);
	} else if (adaptor_unwrap(target, &inner)) {
		write_title(printer, value, false);
		g_string_append(printer->out, " wrapping: ");
		write_value(printer, &inner);
	} else {
		return !printer->style.is_brief &&
		    write_small_class(printer, value);
	}
	return true;
}
