#include "debug/expression/parse.h"

#include <string.h>

#include "debug/expression/tokens.h"
#include "debug/symbols/error.h"

/* This bounds the depth of a tree, and so that of all recursion over it. */
#define TOKENS_MAX 1000

/* After an error, `at` is the last token and parsing runs on to its end. */
struct parser {
	const struct token *at, *last;
	const struct symbols *symbols;
	const struct declaration *scope;
	GError *error;
};

/* From the loosest binding to the tightest, separated by spaces. */
static const char *const binary_levels[] = {" || ", " && ", " | ", " ^ ", " & ",
    " == != ", " < > <= >= ", " << >> ", " @ ", " + - ", " * / % "};

static struct expression *parse_expression(struct parser *);
static struct expression *parse_unary(struct parser *);

void
expression_free(struct expression *expression)
{
	for (size_t i = 0; expression != NULL && i < 3; i++)
		expression_free(expression->operands[i]);
	g_free(expression);
}

static struct expression *
node(enum expression_kind kind, const char *text, struct expression *first,
    struct expression *second)
{
	struct expression *made = g_new(struct expression, 1);

	*made = (struct expression){kind, text, {0}, {first, second}};
	return made;
}

static bool
is_listed(const char *word, const char *list)
{
	size_t length = strlen(word);

	for (const char *at = list;
	    length != 0 && (at = strstr(at, word)) != NULL; at++)
		if (at > list && at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

static bool
is_next(const struct parser *parser, enum token_kind kind, const char *list)
{
	return parser->at->kind == kind && is_listed(parser->at->text, list);
}

static bool
take(struct parser *parser, const char *text)
{
	bool is_there = parser->at->kind != TOKEN_CONSTANT &&
	    strcmp(parser->at->text, text) == 0;

	parser->at += is_there;
	return is_there;
}

static void
fail_here(struct parser *parser)
{
	if (is_next(parser, TOKEN_SIGN, " = ++ -- "))
		debug_set_error(&parser->error,
		    "A recorded run cannot be changed, so '%s' is not allowed.",
		    parser->at->text);
	debug_set_error(&parser->error,
	    "A syntax error in expression, near `%s'.", parser->at->start);
	parser->at = parser->last;
}

static void
expect(struct parser *parser, const char *sign)
{
	if (!take(parser, sign))
		fail_here(parser);
}

static const char *
take_name(struct parser *parser)
{
	if (parser->at->kind == TOKEN_NAME)
		return parser->at++->text;
	fail_here(parser);
	return "";
}

static void
skip_qualifiers(struct parser *parser)
{
	while (is_next(parser, TOKEN_NAME, " const volatile "))
		parser->at++;
}

#define BASIC_WORDS \
	" void char short int long signed unsigned float double bool _Bool __int128 "
#define TYPE_WORDS BASIC_WORDS "const volatile struct class union enum "

static const struct declaration *
parse_basic_type(struct parser *parser)
{
	static const struct {
		const char *word;
		enum basic_type plain, with_unsigned;
	} rows[] = {{" bool ", TYPE_BOOL, TYPE_BOOL},
	    {" _Bool ", TYPE_BOOL, TYPE_BOOL},
	    {" float ", TYPE_FLOAT, TYPE_FLOAT},
	    {" long double ", TYPE_LONG_DOUBLE, TYPE_LONG_DOUBLE},
	    {" double ", TYPE_DOUBLE, TYPE_DOUBLE},
	    {" signed char ", TYPE_SIGNED_CHAR, TYPE_UNSIGNED_CHAR},
	    {" char ", TYPE_CHAR, TYPE_UNSIGNED_CHAR},
	    {" short ", TYPE_SHORT, TYPE_UNSIGNED_SHORT},
	    {" __int128 ", TYPE_INT128, TYPE_UNSIGNED_INT128},
	    {" long ", TYPE_LONG, TYPE_UNSIGNED_LONG},
	    {" ", TYPE_INT, TYPE_UNSIGNED}};
	g_autoptr(GString) words = g_string_new(" ");
	size_t row = 0;

	while (is_next(parser, TOKEN_NAME, BASIC_WORDS))
		g_string_append_printf(words, "%s ", parser->at++->text);
	while (strstr(words->str, rows[row].word) == NULL)
		row++;
	if (is_listed("void", words->str))
		return NULL;
	return type_basic(is_listed("unsigned", words->str) ?
		rows[row].with_unsigned :
		rows[row].plain);
}

/* A variable hides a type of the same name. */
static bool
starts_type(const struct parser *parser, const struct token *token)
{
	if (token->kind != TOKEN_NAME)
		return false;
	if (is_listed(token->text, TYPE_WORDS))
		return true;
	const struct declaration *type = symbols_find_type(
	    parser->symbols, parser->scope, token->text, false);

	return type != NULL &&
	    symbols_find_local(parser->scope, token->text) == NULL &&
	    symbols_find_global(parser->symbols, parser->scope, token->text) ==
	    NULL;
}

static const struct declaration *
parse_named_type(struct parser *parser)
{
	bool is_tagged =
	    is_next(parser, TOKEN_NAME, " struct class union enum ");
	const char *keyword = is_tagged ? parser->at++->text : "type";
	const char *name = take_name(parser);
	const struct declaration *type =
	    symbols_find_type(parser->symbols, parser->scope, name, is_tagged);

	if (type == NULL)
		debug_set_error(
		    &parser->error, "No %s named %s.", keyword, name);
	return type;
}

static const struct declaration *
parse_dimensions(struct parser *parser, const struct declaration *element)
{
	uint64_t count;

	if (!take(parser, "["))
		return element;
	if (parser->at->kind != TOKEN_CONSTANT ||
	    !type_is_integer(parser->at->value.type)) {
		fail_here(parser);
		return element;
	}
	memcpy(&count, parser->at++->value.bytes, sizeof(count));
	expect(parser, "]");
	return type_array_of(parse_dimensions(parser, element), count);
}

/* Takes forms such as "struct node **", "int [3]" and "char (*)[8]". */
static const struct declaration *
parse_type(struct parser *parser)
{
	const struct declaration *type;
	unsigned pointers = 0;

	skip_qualifiers(parser);
	type = is_next(parser, TOKEN_NAME, BASIC_WORDS) ?
	    parse_basic_type(parser) :
	    parse_named_type(parser);
	while (skip_qualifiers(parser), take(parser, "*"))
		type = type_pointer_to(type);
	if (take(parser, "(")) {
		while (take(parser, "*"))
			pointers++;
		expect(parser, ")");
	}
	for (type = parse_dimensions(parser, type); pointers > 0; pointers--)
		type = type_pointer_to(type);
	return type;
}

static struct expression *
type_node(struct parser *parser, enum expression_kind kind)
{
	struct expression *made = node(kind, "", NULL, NULL);

	made->value.type = parse_type(parser);
	return made;
}

static struct expression *
parse_call(struct parser *parser, const char *name, struct expression *object)
{
	struct expression *call = node(EXPRESSION_CALL, name, object, NULL);

	if (take(parser, ")"))
		return call;
	for (size_t i = object != NULL; i < 3; i++) {
		call->operands[i] = parse_expression(parser);
		if (!take(parser, ","))
			break;
	}
	expect(parser, ")");
	return call;
}

/* Parses the rest of static_cast<TYPE>(EXPRESSION), or of its like. */
static struct expression *
parse_named_cast(struct parser *parser)
{
	expect(parser, "<");
	struct expression *made = type_node(parser, EXPRESSION_CAST);

	expect(parser, ">");
	expect(parser, "(");
	made->operands[0] = parse_expression(parser);
	expect(parser, ")");
	return made;
}

static struct expression *
parse_primary(struct parser *parser)
{
	struct expression *made;

	if (take(parser, "(")) {
		made = parse_expression(parser);
		expect(parser, ")");
	} else if (take(parser, "static_cast") ||
	    take(parser, "reinterpret_cast") || take(parser, "const_cast")) {
		made = parse_named_cast(parser);
	} else if (parser->at->kind == TOKEN_CONSTANT) {
		made = node(EXPRESSION_CONSTANT, "", NULL, NULL);
		made->value = parser->at++->value;
	} else {
		const char *name = take_name(parser);

		made = take(parser, "(") ?
		    parse_call(parser, name, NULL) :
		    node(EXPRESSION_NAME, name, NULL, NULL);
	}
	return made;
}

static struct expression *
parse_postfix(struct parser *parser)
{
	struct expression *made = parse_primary(parser);

	for (;;) {
		if (take(parser, "[")) {
			made = node(EXPRESSION_INDEX, "", made,
			    parse_expression(parser));
			expect(parser, "]");
		} else if (take(parser, ".") || take(parser, "->")) {
			const char *name = take_name(parser);

			made = take(parser, "(") ?
			    parse_call(parser, name, made) :
			    node(EXPRESSION_MEMBER, name, made, NULL);
		} else {
			return made;
		}
	}
}

static bool
take_type_opening(struct parser *parser)
{
	return is_next(parser, TOKEN_SIGN, " ( ") &&
	    starts_type(parser, parser->at + 1) && take(parser, "(");
}

static struct expression *
parse_unary(struct parser *parser)
{
	struct expression *made;

	if (is_next(parser, TOKEN_SIGN, " - + ! ~ * & ")) {
		const char *sign = parser->at++->text;

		return node(EXPRESSION_UNARY, sign, parse_unary(parser), NULL);
	}
	if (take(parser, "sizeof")) {
		if (!take_type_opening(parser))
			return node(
			    EXPRESSION_SIZEOF, "", parse_unary(parser), NULL);
		made = type_node(parser, EXPRESSION_TYPE);
		expect(parser, ")");
		return node(EXPRESSION_SIZEOF, "", made, NULL);
	}
	if (!take_type_opening(parser))
		return parse_postfix(parser);
	made = type_node(parser, EXPRESSION_CAST);
	expect(parser, ")");
	made->operands[0] = parse_unary(parser);
	return made;
}

static struct expression *
parse_binary(struct parser *parser, size_t level)
{
	if (level == G_N_ELEMENTS(binary_levels))
		return parse_unary(parser);
	struct expression *made = parse_binary(parser, level + 1);

	while (is_next(parser, TOKEN_SIGN, binary_levels[level])) {
		const char *sign = parser->at++->text;

		made = node(EXPRESSION_BINARY, sign, made,
		    parse_binary(parser, level + 1));
	}
	return made;
}

static struct expression *
parse_expression(struct parser *parser)
{
	struct expression *made = parse_binary(parser, 0);

	if (!take(parser, "?"))
		return made;
	made = node(EXPRESSION_CHOICE, "", made, parse_expression(parser));
	expect(parser, ":");
	made->operands[2] = parse_expression(parser);
	return made;
}

/* A member of `this` may have the name of a type, so a lone name stays one. */
struct expression *
expression_parse(const char *text, const struct symbols *symbols,
    const struct declaration *scope, GError **error)
{
	g_autoptr(GArray) tokens = tokens_read(text, symbols, error);

	if (tokens == NULL)
		return NULL;
	if (tokens->len > TOKENS_MAX) {
		debug_set_error(error,
		    "The expression is too long: the limit is %d tokens.",
		    TOKENS_MAX);
		return NULL;
	}
	const struct token *first = (const struct token *)tokens->data;
	struct parser parser = {
	    first, first + tokens->len - 1, symbols, scope, NULL};
	g_autoptr(expression_tree) tree = starts_type(&parser, first) &&
		(is_listed(first->text, TYPE_WORDS) ||
		    (tokens->len == 3 && strcmp(first[1].text, "*") == 0)) ?
	    type_node(&parser, EXPRESSION_TYPE) :
	    parse_expression(&parser);

	if (parser.at != parser.last)
		fail_here(&parser);
	if (parser.error == NULL)
		return g_steal_pointer(&tree);
	g_propagate_error(error, parser.error);
	return NULL;
}
