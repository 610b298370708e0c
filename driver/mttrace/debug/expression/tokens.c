#include "debug/expression/tokens.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "debug/symbols/error.h"

#define TEMPLATE_LENGTH_MAX 1024

static const char *const signs[] = {"->", "<<", ">>",
    "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+", "-", "*", "/", "%",
    "&", "|", "^", "~", "!", "<", ">", "(", ")", "[", "]", ".", "?", ":", "@",
    ",", "="};

/* Values and trees point to the text, so one copy of it is kept until exit. */
static const char *
intern(const char *start, size_t length)
{
	static GStringChunk *texts;
	g_autofree char *copy = g_strndup(start, length);

	if (texts == NULL)
		texts = g_string_chunk_new(BUFSIZ);
	return g_string_chunk_insert_const(texts, copy);
}

static bool
is_name_start(char c)
{
	return g_ascii_isalpha(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

static const char *
skip_name(const char *at)
{
	for (;;) {
		if (is_name_start(*at) || g_ascii_isdigit(*at))
			at++;
		else if (g_str_has_prefix(at, "::") && is_name_start(at[2]))
			at += 2;
		else
			return at;
	}
}

static enum basic_type
integer_type(uint64_t number, bool is_decimal, bool is_unsigned, bool is_long)
{
	if (!is_long && !is_unsigned && number <= INT32_MAX)
		return TYPE_INT;
	if (!is_long && (is_unsigned || !is_decimal) && number <= UINT32_MAX)
		return TYPE_UNSIGNED;
	return is_unsigned || number > INT64_MAX ? TYPE_UNSIGNED_LONG :
						   TYPE_LONG;
}

static const char *
read_real(const char *at, struct value *value)
{
	char *end;
	struct number number = {
	    .real = g_ascii_strtod(at, &end), .is_real = true};
	enum basic_type type = TYPE_DOUBLE;

	if (g_ascii_tolower(*end) == 'f')
		type = TYPE_FLOAT;
	else if (g_ascii_tolower(*end) == 'l')
		type = TYPE_LONG_DOUBLE;
	*value = value_of_number(type_basic(type), number);
	return end + (type != TYPE_DOUBLE);
}

/* Returns NULL if the number is too large. */
static const char *
read_number(const char *at, struct value *value)
{
	bool is_binary = at[0] == '0' && g_ascii_tolower(at[1]) == 'b';
	char after = g_ascii_tolower(at[strspn(at, "0123456789")]);
	bool is_unsigned = false, is_long = false;
	char *end;

	if (after == '.' || after == 'e')
		return read_real(at, value);
	errno = 0;
	uint64_t number =
	    is_binary ? strtoull(at + 2, &end, 2) : strtoull(at, &end, 0);

	if (errno != 0)
		return NULL;
	for (; *end != '\0' && strchr("uUlL", *end) != NULL; end++)
		*(g_ascii_tolower(*end) == 'u' ? &is_unsigned : &is_long) =
		    true;
	*value = value_of_integer(
	    type_basic(integer_type(number, *at != '0', is_unsigned, is_long)),
	    number);
	return end;
}

static const char *
read_escape(const char *at, GString *text)
{
	static const char letters[] = "abefnrtv",
			  codes[] = "\a\b\033\f\n\r\t\v";
	const char *letter = strchr(letters, *at);
	unsigned base = *at == 'x' ? 16 : 8, code = 0, count = 0;

	at += *at == 'x';
	for (; count < (base == 16 ? 2 : 3) &&
	    (unsigned)g_ascii_xdigit_value(*at) < base;
	    count++)
		code = code * base + g_ascii_xdigit_value(*at++);
	if (count != 0 || base == 16) {
		g_string_append_c(text, (char)code);
		return at;
	}
	g_string_append_c(text, letter != NULL ? codes[letter - letters] : *at);
	return at + 1;
}

/* More than one character in single quotes is a name, such as 'f<int>'. */
static const char *
read_quoted(const char *at, struct token *token)
{
	g_autoptr(GString) text = g_string_new(NULL);
	char quote = *at++;

	while (*at != quote) {
		if (*at == '\0' || (*at == '\\' && at[1] == '\0'))
			return NULL;
		if (*at == '\\')
			at = read_escape(at + 1, text);
		else
			g_string_append_c(text, *at++);
	}
	token->text = intern(text->str, text->len);
	if (quote == '"')
		token->value = (struct value){.literal = token->text,
		    .type = type_array_of(
			type_basic(TYPE_CHAR), strlen(token->text) + 1)};
	else if (text->len == 1)
		token->value =
		    value_of_integer(type_basic(TYPE_CHAR), *text->str);
	else
		token->kind = TOKEN_NAME;
	return at + 1;
}

static const char *
read_token(const char *at, struct token *token, GError **error)
{
	const char *end = skip_name(at);

	*token = (struct token){TOKEN_CONSTANT, at, "", {0}};
	if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
		end = read_number(at, &token->value);
		if (end != NULL && skip_name(end) == end)
			return end;
		debug_fail(error, "Invalid number \"%.*s\".",
		    (int)(skip_name(end != NULL ? end : at) - at), at);
		return NULL;
	}
	if (*at == '"' || *at == '\'') {
		if ((end = read_quoted(at, token)) == NULL)
			debug_fail(error, "Unterminated string in expression.");
		return end;
	}
	token->kind = end != at ? TOKEN_NAME : TOKEN_SIGN;
	for (size_t i = 0; i < G_N_ELEMENTS(signs) && end == at; i++)
		if (g_str_has_prefix(at, signs[i]))
			end += strlen(signs[i]);
	token->text = intern(at, end - at);
	if (end == at)
		debug_fail(error, "Invalid character '%c' in expression.", *at);
	return end != at ? end : NULL;
}

/* Lengthens a name such as `Box` to `Box<int>`, if the program has that type.
 */
static const char *
read_template_arguments(
    const char *at, struct token *token, const struct symbols *symbols)
{
	const char *end = at + 1;
	size_t depth = 1;

	for (; depth != 0 && *end != '\0' && end - at < TEMPLATE_LENGTH_MAX;
	    end++)
		depth += (*end == '<') - (*end == '>');
	if (depth != 0)
		return at;
	g_autofree char *typed =
	    g_strndup(token->start, skip_name(end) - token->start);
	const char *name = symbols_spell_type(symbols, typed);

	if (name == NULL)
		return at;
	token->text = intern(name, strlen(name));
	return skip_name(end);
}

GArray *
tokens_read(const char *text, const struct symbols *symbols, GError **error)
{
	g_autoptr(GArray) tokens =
	    g_array_new(false, false, sizeof(struct token));
	struct token token;

	while (*(text += strspn(text, " \t\r\n")) != '\0') {
		if ((text = read_token(text, &token, error)) == NULL)
			return NULL;
		if (token.kind == TOKEN_NAME && *text == '<')
			text = read_template_arguments(text, &token, symbols);
		g_array_append_val(tokens, token);
	}
	token = (struct token){TOKEN_END, text, "", {0}};
	g_array_append_val(tokens, token);
	return g_steal_pointer(&tokens);
}
