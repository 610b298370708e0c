#include "debug/expression/quoting.h"

#include <inttypes.h>
#include <string.h>

/* An array is searched only so far for the end of a run of one character. */
#define ARRAY_BYTES_MAX 65536
#define READ_SIZE 64

struct text {
	uint8_t *bytes, *certainties;
	size_t size;
	bool is_cut;
};

static void
write_escaped(GString *out, uint8_t byte, char quote)
{
	static const char codes[] = "\a\b\f\n\r\t\v", letters[] = "abfnrtv";
	const char *code = memchr(codes, byte, sizeof(codes) - 1);

	if (code != NULL)
		g_string_append_printf(out, "\\%c", letters[code - codes]);
	else if (byte == (uint8_t)quote || byte == '\\')
		g_string_append_printf(out, "\\%c", byte);
	else if (g_ascii_isprint(byte))
		g_string_append_c(out, (char)byte);
	else
		g_string_append_printf(out, "\\%03o", byte);
}

void
string_write_character(GString *out, uint8_t byte)
{
	write_escaped(g_string_append_c(out, '\''), byte, '\'');
	g_string_append_c(out, '\'');
}

/* Returns the length of a printable character of UTF-8 beyond ASCII, or 0. */
static size_t
wide_length(const struct text *text, size_t at)
{
	const char *start = (const char *)text->bytes + at;
	gunichar character =
	    g_utf8_get_char_validated(start, (gssize)(text->size - at));

	return character >= 0x80 && g_unichar_validate(character) &&
		g_unichar_isprint(character) ?
	    (size_t)(g_utf8_next_char(start) - start) :
	    0;
}

static size_t
run_length(const struct text *text, size_t at)
{
	size_t end = at + 1;

	while (end < text->size &&
	    (text->certainties[at] > BYTE_LAST_SEEN ?
		    text->certainties[end] == text->certainties[at] :
		    text->certainties[end] <= BYTE_LAST_SEEN &&
			text->bytes[end] == text->bytes[at]))
		end++;
	return end - at;
}

static void
write_run(GString *out, const struct text *text, size_t at, size_t length)
{
	if (text->certainties[at] > BYTE_LAST_SEEN)
		g_string_append_printf(
		    out, "<%s>", certainty_name(text->certainties[at]));
	else
		string_write_character(out, text->bytes[at]);
	if (length > 1)
		g_string_append_printf(out, " <repeats %zu times>", length);
}

/* Returns how many bytes it has written. */
static size_t
write_text(GString *out, const struct text *text, size_t limit)
{
	bool is_quoted = false;
	size_t at = 0;

	for (size_t length; at < MIN(text->size, limit); at += length) {
		length = run_length(text, at);
		bool stands_alone = length > REPEATS_MAX ||
		    text->certainties[at] > BYTE_LAST_SEEN;

		if (is_quoted && stands_alone)
			g_string_append_c(out, '"');
		if (at != 0 && (stands_alone || !is_quoted))
			g_string_append(out, ", ");
		if (!is_quoted && !stands_alone)
			g_string_append_c(out, '"');
		is_quoted = !stands_alone;
		if (stands_alone)
			write_run(out, text, at, length);
		else if (wide_length(text, at) != 0)
			g_string_append_len(out, (const char *)text->bytes + at,
			    (gssize)(length = wide_length(text, at)));
		else
			for (size_t i = 0; i < length; i++)
				write_escaped(out, text->bytes[at], '"');
	}
	g_string_append(out, at == 0 ? "\"\"" : is_quoted ? "\"" : "");
	return at;
}

/* The first byte that is not known ends the string, and is kept in it. */
static void
read_to_nul(struct target *target, const struct value *first, struct text *text,
    size_t limit)
{
	for (size_t at = 0, end = 0; at <= limit; at++) {
		if (at == end)
			end += value_read_string(target, first, at, READ_SIZE,
			    text->bytes + at, text->certainties + at);
		if (text->certainties[at] > BYTE_LAST_SEEN ||
		    text->bytes[at] == 0) {
			text->size =
			    at + (text->certainties[at] > BYTE_LAST_SEEN);
			return;
		}
	}
	text->size = limit;
	text->is_cut = true;
}

void
string_write(GString *out, struct target *target, const struct value *first,
    uint64_t count, enum string_end end, size_t limit)
{
	limit = MIN(limit, ARRAY_BYTES_MAX);
	size_t room = end == STRING_TO_NUL ? limit + READ_SIZE :
					     MIN(count, ARRAY_BYTES_MAX);
	g_autofree uint8_t *buffer = g_malloc0(2 * room + 1);
	struct text text = {
	    buffer, buffer + room, room, end != STRING_TO_NUL && count > room};

	if (end == STRING_TO_NUL)
		read_to_nul(target, first, &text, limit);
	else
		value_read(
		    target, first, 0, room, text.bytes, text.certainties);
	bool is_old = memchr(text.certainties, BYTE_LAST_SEEN,
			  text.size + (end == STRING_TO_NUL)) != NULL;

	if (end == STRING_ARRAY && !text.is_cut && room > 0 &&
	    text.bytes[room - 1] == 0 &&
	    text.certainties[room - 1] <= BYTE_LAST_SEEN)
		text.size--;
	g_string_append(out, is_old ? "<last seen: " : "");
	if (write_text(out, &text, limit) < text.size || text.is_cut)
		g_string_append(out, "...");
	g_string_append(out, is_old ? ">" : "");
}
