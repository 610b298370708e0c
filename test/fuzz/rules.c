/* A libFuzzer target for the rules parser and for matching what it accepts. */
#include <stdlib.h>
#include <string.h>

#include "names.h"
#include "rules/kinds.h"
#include "rules/rules.h"

#define ORIGIN "rules"

/* clang-format off */
static const struct position positions[] = {
    {"main", "main", "src/main.c", "/home/user", .line = 12},
    {"_ZN6Socket4sendEPKci", "Socket::send(char const*, int)", "../s.cc", "/",
	.line = 40},
    {"_Z1f", "int (anonymous namespace)::f[abi:x]<int>(int (*)()) const", "", "",
	.line = 0},
};
/* clang-format on */

static void
require(bool condition)
{
	if (!condition)
		abort();
}

static void
match_all(struct rules *rules)
{
	for (size_t i = 0; i < G_N_ELEMENTS(positions); i++) {
		rules_kinds(rules, &positions[i], "load", KINDS_DEFAULT);
		g_ptr_array_unref(
		    rules_hooks(rules, &positions[i], NULL, HOOK_ENTER));
		g_ptr_array_unref(rules_wrappers(rules, &positions[i]));
	}
}

/* Names come from programs and traces, so they can be anything too. */
static void
match_as_name(const char *text, size_t size)
{
	g_autofree char *name = g_strndup(text, size);

	require(function_matches("*", "", name));
	require(function_matches(name, "", name));
	function_matches("f(char *)", "", name);
	file_matches("a/b.c", name, name);
}

int
LLVMFuzzerTestOneInput(const char *text, size_t size)
{
	struct rules *rules = rules_new();
	g_autoptr(GString) error = g_string_new(NULL);
	g_autoptr(GString) lines = g_string_new(NULL);
	bool is_accepted = rules_parse(rules, ORIGIN, text, size, error);

	match_all(rules);
	rules_explain(rules, lines);
	if (is_accepted) {
		require(error->len == 0);
	} else {
		require(lines->len == 0);
		require(g_str_has_prefix(error->str, ORIGIN ":"));
		require(strpbrk(error->str, "\n\r\033") == NULL);
	}
	rules_free(rules);
	match_as_name(text, size);
	return 0;
}
