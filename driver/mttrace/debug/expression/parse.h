/* Parses the expressions of C that have no side effects, and gdb's `@`. */
#ifndef DEBUG_PARSE_H
#define DEBUG_PARSE_H

#include "debug/expression/value.h"

enum expression_kind {
	EXPRESSION_CONSTANT,
	EXPRESSION_NAME,
	EXPRESSION_TYPE, /* Only alone, or after sizeof. */
	EXPRESSION_MEMBER,
	EXPRESSION_INDEX,
	EXPRESSION_CALL, /* Of one of the few functions that are built in. */
	EXPRESSION_UNARY,
	EXPRESSION_CAST,
	EXPRESSION_SIZEOF,
	EXPRESSION_BINARY,
	EXPRESSION_CHOICE
};

struct expression {
	enum expression_kind kind;
	const char *text;   /* A name or a sign. */
	struct value value; /* A constant; of a type or a cast, only `type`. */
	struct expression *operands[3];
};

/* The scope says which names are types. Returns NULL with an error. */
struct expression *expression_parse(const char *text, const struct symbols *,
    const struct declaration *scope, GError **);

void expression_free(struct expression *);

typedef struct expression expression_tree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(expression_tree, expression_free)

#endif
