#include "base/text.h"

#include <json.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/short_path.h"

static const char hex_digits[] = "0123456789abcdef";

/* Unicode's format characters are escaped because some reorder a line. */
static bool
needs_escape(gunichar c)
{
	return g_unichar_iscntrl(c) || g_unichar_type(c) == G_UNICODE_FORMAT;
}

void
text_plain(GString *out, const char *text)
{
	g_autofree char *valid = NULL;
	size_t simple = 0;

	while (g_ascii_isprint(text[simple]))
		simple++;
	text_append(out, text, simple);
	if (text[simple] == '\0')
		return;
	valid = g_utf8_make_valid(text + simple, -1);
	for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (!needs_escape(c))
			g_string_append_unichar(out, c);
		else
			g_string_append_printf(
			    out, c <= 0xff ? "\\x%02x" : "\\u%04x", c);
	}
}

void
text_json(GString *out, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	json_object *string = json_object_new_string(valid);

	g_string_append(out,
	    json_object_to_json_string_ext(
		string, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(string);
}

/* A spreadsheet may trim a cell first. A negative number is only a number. */
static bool
looks_like_formula(const char *text)
{
	const char *start = text + strspn(text, " \t\r\n");

	if (text[0] == '-' && g_ascii_isdigit(text[1]) &&
	    text[1 + strspn(text + 1, "0123456789.")] == '\0')
		return false;
	return *text == '\t' || *text == '\r' ||
	    (*start != '\0' && strchr("=+-@", *start) != NULL);
}

void
text_csv(GString *out, const char *text)
{
	g_autofree char *guarded =
	    looks_like_formula(text) ? g_strconcat("'", text, NULL) : NULL;
	g_autofree char *valid =
	    g_utf8_make_valid(guarded != NULL ? guarded : text, -1);

	if (strpbrk(valid, ",\"\r\n") == NULL) {
		g_string_append(out, valid);
		return;
	}
	g_string_append_c(out, '"');
	for (const char *at = valid; *at != '\0'; at++) {
		if (*at == '"')
			g_string_append_c(out, '"');
		g_string_append_c(out, *at);
	}
	g_string_append_c(out, '"');
}

size_t
text_width(const char *text)
{
	size_t width = 0;

	for (; *text != '\0'; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		if (c < 0x80)
			width++;
		else if (!g_unichar_iszerowidth(c))
			width += g_unichar_iswide(c) ? 2 : 1;
	}
	return width;
}

void
text_spaces(GString *out, ptrdiff_t count)
{
	static const char spaces[] = "                                ";
	const ptrdiff_t most = sizeof(spaces) - 1;

	for (; count > 0; count -= most)
		text_append(out, spaces, MIN(count, most));
}

/* Dumps print numbers by the hundred million, which printf is too slow for. */
static inline void
append_digits(GString *out, uint64_t number, unsigned base, bool grouped)
{
	char digits[32], *end = digits + sizeof(digits), *at = end;

	do {
		if (grouped && (end - at) % 4 == 3)
			*--at = ',';
		*--at = hex_digits[number % base];
		number /= base;
	} while (number != 0);
	text_append(out, at, end - at);
}

void
text_decimal(GString *out, uint64_t number)
{
	append_digits(out, number, 10, false);
}

void
text_hex(GString *out, uint64_t number)
{
	text_literal(out, "0x");
	append_digits(out, number, 16, false);
}

void
text_hex_digits(GString *out, uint64_t number, unsigned least)
{
	for (; least > 1 && number >> 4 * (least - 1) == 0; least--)
		text_literal(out, "0");
	append_digits(out, number, 16, false);
}

void
text_count(GString *out, uint64_t number)
{
	append_digits(out, number, 10, true);
}

void
text_bytes(GString *out, uint64_t bytes)
{
	static const char *const units[] = {
	    "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
	double amount = bytes;
	size_t unit = 0;

	for (; amount >= 1024; unit++)
		amount /= 1024;
	g_string_append_printf(
	    out, "%.*f %s", amount != (unsigned)amount, amount, units[unit]);
}

void
text_duration(GString *out, uint64_t ns)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};
	double amount = ns;
	size_t unit = 0;

	for (; amount >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
		amount /= 1000;
	g_string_append_printf(
	    out, "%.*f %s", unit == 0 ? 0 : 2, amount, units[unit]);
}

void
text_place(GString *out, const struct mt_position *position)
{
	text_plain(
	    out, *position->file != '\0' ? short_path(position->file) : "?");
	if (position->line != 0)
		g_string_append_printf(out, ":%u", position->line);
}

void
text_destination(GString *out, const struct mt_site *branch)
{
	struct mt_position to = *branch->edge->to->position;
	const char *slash = strrchr(to.file, '/');

	if (to.line == 0)
		return;
	if (strcmp(to.file, branch->position->file) == 0) {
		g_string_append_printf(out, "line %u", to.line);
		return;
	}
	to.file = slash != NULL ? slash + 1 : to.file;
	text_place(out, &to);
}

static void
append_hex_bytes(GString *out, const uint8_t *bytes, size_t size)
{
	while (size > 1 && bytes[size - 1] == 0)
		size--;
	text_hex(out, size == 0 ? 0 : bytes[--size]);
	while (size-- > 0) {
		g_string_append_c(out, hex_digits[bytes[size] >> 4]);
		g_string_append_c(out, hex_digits[bytes[size] & 0xf]);
	}
}

void
text_value_hex(GString *out, const struct mt_value *value)
{
	append_hex_bytes(out, value->bytes, value->size);
}

/* A float, like a double, gets the fewest digits that read back the same. */
static void
append_real(GString *out, long double real, size_t size)
{
	char digits[64];

	for (int precision = size <= 4 ? 6 : 15; precision <= 21; precision++) {
		snprintf(digits, sizeof(digits), "%.*Lg", precision, real);
		if ((size <= 4	      ? strtof(digits, NULL) :
			    size == 8 ? strtod(digits, NULL) :
					strtold(digits, NULL)) == real)
			break;
	}
	g_string_append(out, digits);
	if (strpbrk(digits, ".en") == NULL)
		text_literal(out, ".0");
}

/* The sixteen-bit formats differ only in where the exponent ends. */
static long double
short_real(uint16_t bits, int fraction_bits)
{
	int top = (1 << (15 - fraction_bits)) - 1;
	int exponent = (bits >> fraction_bits) & top;
	int fraction = bits & ((1 << fraction_bits) - 1);
	long double real;

	if (exponent == top)
		real = fraction == 0 ? INFINITY : NAN;
	else
		real = ldexpl(fraction | (exponent != 0) << fraction_bits,
		    MAX(exponent, 1) - top / 2 - fraction_bits);
	return bits >> 15 ? -real : real;
}

static long double
real_of(const char *type, const uint8_t *bytes, size_t size)
{
	union {
		uint16_t half;
		float single;
		double twice;
		long double extended;
		__float128 quadruple;
	} real = {.quadruple = 0};

	memcpy(&real, bytes, MIN(size, sizeof(real)));
	if (size == sizeof(real.half))
		return short_real(real.half, strstr(type, "bfloat") ? 7 : 10);
	if (size == sizeof(real.single))
		return real.single;
	if (size == sizeof(real.twice))
		return real.twice;
	return strstr(type, "fp128") ? (long double)real.quadruple :
				       real.extended;
}

/* IR has no signs: what looks like a small negative number is shown as one. */
static void
append_integer(GString *out, const uint8_t *bytes, size_t size)
{
	const uint64_t largest_decimal = UINT32_MAX >> 1;
	uint64_t number = 0, negated;

	memcpy(&number, bytes, size);
	negated = -number & (UINT64_MAX >> (64 - 8 * size));
	if (size >= sizeof(int) && negated != 0 && negated <= largest_decimal) {
		g_string_append_c(out, '-');
		text_decimal(out, negated);
	} else if (number <= largest_decimal) {
		text_decimal(out, number);
	} else {
		text_hex(out, number);
	}
}

static void
append_lane(GString *out, const struct mt_value *value, const uint8_t *bytes,
    size_t size)
{
	if (value->element_class == MT_FLOAT)
		append_real(out, real_of(value->type, bytes, size), size);
	else if (value->element_class == MT_INTEGER && size >= 1 && size <= 8)
		append_integer(out, bytes, size);
	else
		append_hex_bytes(out, bytes, size);
}

void
text_value(GString *out, const struct mt_value *value)
{
	size_t lane = value->element_size;

	if (lane == 0 || lane >= value->size) {
		append_lane(out, value, value->bytes, value->size);
		return;
	}
	for (size_t at = 0; at + lane <= value->size; at += lane) {
		g_string_append(out, at == 0 ? "<" : ", ");
		append_lane(out, value, value->bytes + at, lane);
	}
	g_string_append_c(out, '>');
}

void
text_arguments(
    GString *out, const struct mt_batch *batch, const struct mt_event *event)
{
	struct mt_value value;

	for (size_t n = 0; mt_operand(batch, event, n, &value); n++) {
		if (n != 0)
			text_literal(out, ", ");
		text_value(out, &value);
	}
}
