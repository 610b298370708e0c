/* Splits the text of an expression into tokens. */
#ifndef DEBUG_TOKENS_H
#define DEBUG_TOKENS_H

#include "debug/expression/value.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME, /* With any namespaces; or in single quotes; or $NAME. */
	TOKEN_CONSTANT,
	TOKEN_SIGN
};

struct token {
	enum token_kind kind;
	const char *start; /* In the expression. */
	const char *text;  /* Of a name or a sign. It lasts until exit. */
	struct value value;
};

/*
 * Returns an array that ends with TOKEN_END, or NULL with an error. The symbols
 * say whether a `<` begins the arguments of a template.
 */
GArray *tokens_read(const char *text, const struct symbols *, GError **);

#endif
