/*
 * Appends text and numbers to a string. Text from a trace may hold any bytes:
 * each function here writes valid UTF-8, escaped for its destination.
 */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <glib.h>
#include <stdint.h>
#include <string.h>

#include "mttrace.h"

/* Appends bytes unchanged. It is inline because a dump does little else. */
static inline void
text_append(GString *out, const char *bytes, size_t size)
{
	if (out->len + size >= out->allocated_len) {
		g_string_append_len(out, bytes, size);
		return;
	}
	memcpy(out->str + out->len, bytes, size);
	out->str[out->len += size] = 0;
}

#define text_literal(out, literal) \
	text_append(out, literal, sizeof(literal) - 1)

/* For a terminal: control characters become escapes such as \x1b. */
void text_plain(GString *, const char *text);

/* Appends a JSON string, with its quotes. */
void text_json(GString *, const char *text);

/*
 * Appends a CSV cell, in quotes if it needs them. An apostrophe goes before
 * text that a spreadsheet would run as a formula.
 */
void text_csv(GString *, const char *text);

/* Returns the number of columns that valid UTF-8 takes on a terminal. */
size_t text_width(const char *text);

/* Appends nothing if `count` is negative. */
void text_spaces(GString *, ptrdiff_t count);

void text_decimal(GString *, uint64_t);	    /* 1234567 */
void text_hex(GString *, uint64_t);	    /* 0x12d687 */
void text_count(GString *, uint64_t);	    /* 1,234,567 */
void text_bytes(GString *, uint64_t);	    /* 1.2 MiB */
void text_duration(GString *, uint64_t ns); /* 1.23 ms */

/* Hexadecimal with no 0x, padded with zeros to `least` digits. */
void text_hex_digits(GString *, uint64_t, unsigned least);

/* FILE:LINE, for a terminal, with the path shortened. */
void text_place(GString *, const struct mt_position *);

/* Where an edge leads: "line 7", or "other.h:7", or nothing if unknown. */
void text_destination(GString *, const struct mt_site *branch);

/* A recorded value for people: floats as floats, vectors by lane. */
void text_value(GString *, const struct mt_value *);

/* The recorded arguments of MT_ENTER, for people: "1, 2.5". */
void text_arguments(
    GString *, const struct mt_batch *, const struct mt_event *);

/* A recorded value's bytes as one little-endian integer: 0x2a. */
void text_value_hex(GString *, const struct mt_value *);

#endif
