#include "debug/expression/numerals.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

void
numeral_digits(
    GString *out, unsigned __int128 number, unsigned base, size_t least)
{
	size_t start = out->len;

	do {
		g_string_insert_c(
		    out, (gssize)start, "0123456789abcdef"[number % base]);
	} while ((number /= base) != 0 || out->len - start < least);
}

void
numeral_decimal(GString *out, __int128 number, bool is_signed)
{
	bool is_negative = is_signed && number < 0;

	numeral_digits(g_string_append(out, is_negative ? "-" : ""),
	    is_negative ? -(unsigned __int128)number :
			  (unsigned __int128)number,
	    10, 1);
}

/* It is one if none of its constants has more than one bit. */
static bool
is_flag_enum(const struct declaration *type)
{
	FOR_CHILDREN (item, type)
		if ((int64_t)item->value < 0 ||
		    (item->value & (item->value - 1)) != 0)
			return false;
	return true;
}

void
numeral_enum(GString *out, const struct declaration *type, __int128 number)
{
	const char *separator = "(";
	uint64_t left = number;

	FOR_CHILDREN (item, type) {
		if (item->value == left) {
			g_string_append(out, item->name);
			return;
		}
	}
	if (left == 0 || !is_flag_enum(type)) {
		numeral_decimal(out, number, true);
		return;
	}
	FOR_CHILDREN (item, type) {
		if ((left & item->value) == 0)
			continue;
		g_string_append_printf(out, "%s%s", separator, item->name);
		separator = " | ";
		left &= ~item->value;
	}
	if (left != 0)
		g_string_append_printf(
		    out, "%sunknown: 0x%" PRIx64, separator, left);
	g_string_append_c(out, ')');
}

static int
significant_digits(uint64_t size)
{
	if (size == sizeof(float))
		return FLT_DECIMAL_DIG;
	return size == sizeof(double) ? DBL_DECIMAL_DIG : LDBL_DECIMAL_DIG;
}

void
numeral_real(GString *out, long double real, uint64_t size)
{
	union {
		float single;
		double twice;
		uint64_t bits;
	} narrow = {.bits = 0};

	if (!isnan(real) || size > sizeof(double)) {
		g_string_append_printf(
		    out, "%.*Lg", significant_digits(size), real);
		return;
	}
	if (size == sizeof(float))
		narrow.single = (float)real;
	else
		narrow.twice = (double)real;
	g_string_append_printf(out, "%snan(0x%" PRIx64 ")",
	    signbit(real) ? "-" : "",
	    narrow.bits &
		((UINT64_C(1) << (size == sizeof(float) ? 23 : 52)) - 1));
}
