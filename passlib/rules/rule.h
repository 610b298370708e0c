/* One rule of mtcc-rules(5), and how text becomes rules. */
#ifndef PASSLIB_RULE_H
#define PASSLIB_RULE_H

#include <stdbool.h>
#include <stddef.h>

#include <glib.h>

enum rule_action {
	RULE_SKIP,
	RULE_TRACE,
	RULE_OPERANDS,
	RULE_HOOK,
	RULE_ALLOCATOR,
	RULE_DEALLOCATOR
};
enum hook_type { HOOK_ENTER, HOOK_LEAVE, HOOK_ACCESS, HOOK_BRANCH, HOOK_TYPES };

/* A member that the rule does not give is NULL or 0. */
struct rule {
	char *label; /* "ORIGIN:LINE: text", safe to print. */
	enum rule_action action;
	char *function, *file, *annotation;
	unsigned first_line, last_line;
	char **opcodes;
	unsigned kinds;
	bool has_kinds, adds_kinds;
	char *hooks[HOOK_TYPES];
	bool passes_values;
	/* Arguments, from 1. `pointer` is the block that is resized or freed.
	 */
	unsigned size, count, pointer;
};

void rule_free(void *pointer);

/* Appends text for a terminal: control characters become spaces. */
void rule_append_printable(GString *, const char *text);

/* An array of struct rule; or NULL, with "ORIGIN:LINE: cause" in `error`. */
GPtrArray *rule_parse_all(
    const char *origin, const char *text, size_t size, GString *error);

#endif
