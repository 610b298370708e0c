#include "debug/expression/print.h"

#include <inttypes.h>
#include <string.h>

#include "debug/expression/numerals.h"
#include "debug/expression/printer.h"
#include "debug/expression/quoting.h"

#define DEPTH_MAX 20
#define TEXT_MAX (1 << 20)
#define ELEMENT_BYTES_MAX 4096
#define COMPARED_BYTES_MAX (1 << 20)

void
print_address(GString *out, const struct symbols *symbols, uint64_t address)
{
	const struct declaration *symbol = symbols_at(symbols, address);
	const struct declaration *function =
	    symbol != NULL ? scope_function(symbol->parent) : NULL;

	g_string_append_printf(out, "0x%" PRIx64, address);
	if (symbol == NULL)
		return;
	g_string_append(out, " <");
	if (function != NULL)
		g_string_append_printf(out, "%s%s", function->name,
		    function->flags & DECLARED_IN_CXX ? "::" : ".");
	g_string_append(out, symbol->name);
	if (address != symbol->value)
		g_string_append_printf(
		    out, "+%" PRIu64, address - symbol->value);
	g_string_append_c(out, '>');
}

static void
write_by_letter(struct printer *printer, __int128 number, uint64_t size)
{
	GString *out = printer->out;
	char letter = printer->style.letter;
	unsigned spare = 128 - 8 * size;
	unsigned __int128 high = (unsigned __int128)number << spare;
	unsigned __int128 bits = high >> spare;

	if (letter == 'x' || letter == 'z') {
		numeral_digits(g_string_append(out, "0x"), bits, 16,
		    letter == 'z' ? 2 * size : 1);
	} else if (letter == 'o') {
		numeral_digits(
		    g_string_append(out, bits != 0 ? "0" : ""), bits, 8, 1);
	} else if (letter == 't' || letter == 'u') {
		numeral_digits(out, bits, letter == 't' ? 2 : 10, 1);
	} else if (letter == 'a') {
		print_address(out, printer->target->symbols, bits);
	} else if (letter == 'c') {
		numeral_decimal(out, size == 1 ? number : (int8_t)number, true);
		string_write_character(g_string_append_c(out, ' '), number);
	} else {
		numeral_decimal(out, (__int128)high >> spare, true);
	}
}

static bool
uses_letter(const struct printer *printer)
{
	return printer->style.letter != 0 &&
	    strchr("sf", printer->style.letter) == NULL;
}

static void
write_pointer(
    struct printer *printer, const struct value *value, uint64_t address)
{
	struct value pointee =
	    value_at(printer->target, type_target(value->type), address);

	if (value->is_in_memory)
		pointee.time = value->time;
	if (type_is_reference(value->type)) {
		g_string_append_printf(
		    printer->out, "@0x%" PRIx64 ": ", address);
		write_value(printer, &pointee);
		return;
	}
	print_address(printer->out, printer->target->symbols, address);
	if (address != 0 && type_is_character(pointee.type))
		string_write(g_string_append_c(printer->out, ' '),
		    printer->target, &pointee, 0, STRING_TO_NUL,
		    printer->style.elements);
}

static void
write_known(
    struct printer *printer, const struct value *value, struct number number)
{
	const struct declaration *type = type_resolve(value->type);
	GString *out = printer->out;

	if (uses_letter(printer) && !type_is_reference(type)) {
		struct value whole =
		    value_of_number(type_basic(TYPE_INT128), number);

		write_by_letter(printer,
		    value_number(printer->target, &whole).integer,
		    type_size(type));
	} else if (number.is_real) {
		numeral_real(out, number.real, type->size);
	} else if (!type_is_integer(type)) {
		write_pointer(printer, value, number.integer);
	} else if (type->kind == DECLARED_ENUM) {
		numeral_enum(out, type, number.integer);
	} else if (type->kind == DECLARED_BOOL && (number.integer & ~1) == 0) {
		g_string_append(out, number.integer != 0 ? "true" : "false");
	} else {
		numeral_decimal(out, number.integer, type_is_signed(type));
		if (type_is_character(type))
			string_write_character(
			    g_string_append_c(out, ' '), number.integer);
	}
}

void
write_absence(struct printer *printer, enum certainty certainty)
{
	g_string_append_printf(printer->out, "<%s>", certainty_name(certainty));
}

static void
write_number(struct printer *printer, const struct value *value)
{
	struct number number = value_number(printer->target, value);
	bool is_old = number.certainty == BYTE_LAST_SEEN;

	if (number.certainty > BYTE_LAST_SEEN) {
		write_absence(printer, number.certainty);
		return;
	}
	g_string_append(printer->out, is_old ? "<last seen: " : "");
	write_known(printer, value, number);
	g_string_append(printer->out, is_old ? ">" : "");
}

static void
write_complex(struct printer *printer, const struct value *value)
{
	uint64_t half = type_size(value->type) / 2;
	const struct declaration *type =
	    type_basic(TYPE_FLOAT + (half > 4) + (half > 8));

	for (int i = 0; i < 2; i++) {
		struct value part = value_part(value, type, i * half);

		write_number(printer, &part);
		g_string_append(printer->out, i == 0 ? " + " : "i");
	}
}

/* Counts the elements from `first` on that have the same bytes as it. */
static uint64_t
count_repeats(struct printer *printer, const struct value *first, uint64_t most)
{
	uint64_t size = type_size(first->type), count = 0;
	uint8_t model[2][ELEMENT_BYTES_MAX], other[2][ELEMENT_BYTES_MAX];

	if (size - 1 >= ELEMENT_BYTES_MAX)
		return 1;
	most = MIN(most, COMPARED_BYTES_MAX / size);
	value_read(printer->target, first, 0, size, model[0], model[1]);
	for (uint64_t taken = 1; count + 1 < most;
	    taken = MIN(2 * taken, ELEMENT_BYTES_MAX / size)) {
		taken = MIN(taken, most - count - 1);
		value_read(printer->target, first, (count + 1) * size,
		    taken * size, other[0], other[1]);
		for (uint64_t i = 0; i < taken; i++, count++)
			if (memcmp(model[0], other[0] + i * size, size) != 0 ||
			    memcmp(model[1], other[1] + i * size, size) != 0)
				return count + 1;
	}
	return count + 1;
}

void
write_elements(
    struct printer *printer, const struct container *container, bool merges)
{
	GString *out = g_string_append_c(printer->out, '{');
	uint64_t index = 0;

	for (size_t shown = 0; index < container->length &&
	    shown < printer->style.elements && out->len < printer->end;
	    shown++, index++) {
		struct value element = container_element(container, index);
		uint64_t repeats = merges ? count_repeats(printer, &element,
						container->length - index) :
					    1;

		g_string_append(out, index != 0 ? ", " : "");
		write_value(printer, &element);
		if (repeats <= REPEATS_MAX)
			continue;
		g_string_append_printf(
		    out, " <repeats %" PRIu64 " times>", repeats);
		index += repeats - 1;
		shown += REPEATS_MAX - 1;
	}
	g_string_append(out, index < container->length ? "...}" : "}");
}

static void
write_array(struct printer *printer, const struct value *value)
{
	struct container array = container_of_array(value);

	if (array.length == 0)
		write_pointer(printer, value, value->address);
	else if (type_is_character(array.first.type) && !uses_letter(printer))
		string_write(printer->out, printer->target, &array.first,
		    array.length, STRING_ARRAY, printer->style.elements);
	else
		write_elements(printer, &array, true);
}

static void
write_break(struct printer *printer, unsigned depth, const char *plain)
{
	if (printer->style.is_pretty)
		g_string_append_printf(
		    printer->out, "\n%*s", 2 * (int)depth, "");
	else
		g_string_append(printer->out, plain);
}

static void
write_record(struct printer *printer, const struct value *value)
{
	const struct declaration *type = type_resolve(value->type);
	GString *out = printer->out;
	bool has_members = false;

	if (type->flags & DECLARED_INCOMPLETE) {
		g_string_append(out, "<incomplete type>");
		return;
	}
	g_string_append_c(out, '{');
	FOR_CHILDREN (child, type) {
		struct value part = value_child(printer->target, value, child);

		g_string_append(out, child != type->children ? "," : "");
		write_break(printer, printer->depth,
		    child != type->children ? " " : "");
		has_members |= child->kind == DECLARED_MEMBER;
		if (child->kind == DECLARED_BASE_CLASS &&
		    type_is_record(part.type))
			g_string_append_printf(
			    out, "<%s> = ", type_resolve(part.type)->name);
		else if (*child->name != '\0')
			g_string_append_printf(out, "%s = ", child->name);
		write_value(printer, &part);
	}
	if (!has_members)
		g_string_append(out,
		    type->children != NULL ? ", <No data fields>" :
					     "<No data fields>");
	else
		write_break(printer, printer->depth - 1, "");
	g_string_append_c(out, '}');
}

static void
write_aggregate(struct printer *printer, const struct value *value)
{
	if (write_library_class(printer, value))
		return;
	if (printer->style.is_brief)
		g_string_append(printer->out, "...");
	else if (type_is_record(value->type))
		write_record(printer, value);
	else
		write_array(printer, value);
}

void
write_value(struct printer *printer, const struct value *value)
{
	GString *out = printer->out;

	printer->depth++;
	if (value->certainty > BYTE_LAST_SEEN) {
		write_absence(printer, value->certainty);
	} else if (out->len > printer->end ||
	    printer->depth > DEPTH_MAX + type_is_number(value->type)) {
		g_string_append(out, "{...}");
	} else if (type_is_number(value->type)) {
		write_number(printer, value);
	} else if (type_is_record(value->type) ||
	    type_is(value->type, DECLARED_ARRAY)) {
		write_aggregate(printer, value);
	} else if (type_is(value->type, DECLARED_COMPLEX)) {
		write_complex(printer, value);
	} else if (type_is(value->type, DECLARED_SIGNATURE)) {
		type_write(g_string_append_c(out, '{'), value->type, "");
		print_address(g_string_append(out, "} "),
		    printer->target->symbols, value->address);
	} else {
		g_string_append(out,
		    type_resolve(value->type) == NULL ? "void" :
							"<unsupported type>");
	}
	printer->depth--;
}

/* The string after a plain `char *` makes its type clear. */
static bool
needs_type(const struct declaration *type)
{
	while (type != NULL &&
	    (type->kind == DECLARED_CONST || type->kind == DECLARED_VOLATILE))
		type = type->type;
	if (type != NULL && type->kind == DECLARED_POINTER &&
	    type_resolve(type->type) != NULL) {
		const struct declaration *target = type->type;

		while (target->kind == DECLARED_CONST ||
		    target->kind == DECLARED_VOLATILE)
			target = target->type;
		return strcmp(target->name, "char") != 0;
	}
	return type_is(type, DECLARED_POINTER) || type_is_reference(type);
}

void
print_value(GString *out, struct target *target, const struct value *value,
    struct print_style style)
{
	struct printer printer = {out, target, style, 0, out->len + TEXT_MAX};

	if (style.elements == 0)
		printer.style.elements = PRINT_ELEMENTS;
	if (style.names_type && !uses_letter(&printer) &&
	    needs_type(value->type) &&
	    value_number(target, value).certainty <= BYTE_LAST_SEEN) {
		type_write(g_string_append_c(out, '('), value->type, "");
		g_string_append(out, ") ");
	}
	write_value(&printer, value);
}

char *
value_text(
    struct target *target, const struct value *value, struct print_style style)
{
	GString *text = g_string_new(NULL);

	print_value(text, target, value, style);
	return g_string_free(text, false);
}
