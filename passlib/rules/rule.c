#include <limits.h>
#include <string.h>

#include "ir/printer.h"
#include "rules/kinds.h"
#include "rules/rule.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\v\f"
#define LAST_OPCODE 127
#define ARGUMENTS_MAX 127
#define FOR_ALL (~0u)
#define FOR_CODE (~(1u << RULE_ALLOCATOR | 1u << RULE_DEALLOCATOR))

struct parser {
	const char *at; /* In the current line. */
	struct rule *rule;
	unsigned seen; /* A bit for each key that the rule has given. */
	GString *cause;
};

static const char *const actions[] = {
    [RULE_SKIP] = "skip",
    [RULE_TRACE] = "trace",
    [RULE_OPERANDS] = "operands",
    [RULE_HOOK] = "hook",
    [RULE_ALLOCATOR] = "allocator",
    [RULE_DEALLOCATOR] = "deallocator",
};

void
rule_append_printable(GString *out, const char *text)
{
	for (; *text != '\0'; text++)
		g_string_append_c(out, g_ascii_iscntrl(*text) ? ' ' : *text);
}

static G_GNUC_PRINTF(2, 3) bool fail(
    struct parser *parser, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_string_vprintf(parser->cause, format, arguments);
	va_end(arguments);
	return false;
}

static bool
set_lines(struct parser *parser, const char *value)
{
	g_auto(GStrv) ends = g_strsplit(value, "-", 2);
	guint64 first, last;

	if (!g_ascii_string_to_unsigned(
		ends[0], 10, 1, UINT_MAX, &first, NULL) ||
	    !g_ascii_string_to_unsigned(
		ends[ends[1] != NULL], 10, first, UINT_MAX, &last, NULL))
		return fail(parser,
		    "bad line '%s'; write N or N-M, where 1 <= N <= M", value);
	parser->rule->first_line = first;
	parser->rule->last_line = last;
	return true;
}

static bool
is_opcode(const char *name)
{
	for (int opcode = 0; opcode <= LAST_OPCODE && *name != '\0'; opcode++)
		if (strcmp(name, printer_opcode_name(opcode)) == 0)
			return true;
	return false;
}

static bool
set_opcodes(struct parser *parser, const char *value)
{
	parser->rule->opcodes = g_strsplit(value, ",", -1);
	for (char **name = parser->rule->opcodes; *name != NULL; name++)
		if (!is_opcode(*name))
			return fail(parser,
			    "unknown opcode '%s'; use LLVM's names, such as op=load,add,getelementptr",
			    *name);
	return true;
}

static bool
set_kinds(struct parser *parser, const char *value)
{
	struct rule *rule = parser->rule;

	rule->has_kinds = true;
	rule->adds_kinds = *value == '+';
	if (!kinds_parse(value, &rule->kinds, parser->cause))
		return false;
	return rule->kinds != MT_TRACE_COUNTS ||
	    fail(parser,
		"'counts' is for a whole program; use --mt-trace=counts, and skip rules");
}

static bool
check_hook(struct parser *parser, const char *name)
{
	static const char letters[] =
	    G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";

	return (!g_ascii_isdigit(*name) &&
		   name[strspn(name, letters)] == '\0') ||
	    fail(parser,
		"'%s' is not the name of a C function; a hook needs C linkage",
		name);
}

static bool
set_values(struct parser *parser, const char *value)
{
	parser->rule->passes_values = strcmp(value, "yes") == 0;
	return parser->rule->passes_values || strcmp(value, "no") == 0 ||
	    fail(parser, "values= takes yes or no, not '%s'", value);
}

static bool
read_argument(const char *text, unsigned *argument)
{
	guint64 number;

	if (!g_ascii_string_to_unsigned(
		text, 10, 1, ARGUMENTS_MAX, &number, NULL))
		return false;
	*argument = number;
	return true;
}

static bool
set_size(struct parser *parser, const char *value)
{
	g_auto(GStrv) factors = g_strsplit(value, "*", 2);

	return (read_argument(factors[0], &parser->rule->size) &&
		   (factors[1] == NULL ||
		       read_argument(factors[1], &parser->rule->count))) ||
	    fail(parser,
		"bad size '%s'; write N or N*M, the numbers of arguments from 1",
		value);
}

static bool
set_pointer(struct parser *parser, const char *value)
{
	return read_argument(value, &parser->rule->pointer) ||
	    fail(parser, "bad argument '%s'; write its number, from 1", value);
}

#define TEXT(member) offsetof(struct rule, member)

static const struct key {
	const char *name;
	unsigned actions; /* A bit for each action that takes this key. */
	bool (*parse)(struct parser *, const char *value); /* May be NULL. */
	size_t text; /* Where the rule keeps a copy of the value, or 0. */
} keys[] = {
    {"fn", FOR_ALL, NULL, TEXT(function)},
    {"file", FOR_CODE, NULL, TEXT(file)},
    {"line", FOR_CODE, set_lines, 0},
    {"op", FOR_CODE, set_opcodes, 0},
    {"annotation", FOR_CODE, NULL, TEXT(annotation)},
    {"events", 1 << RULE_TRACE, set_kinds, 0},
    {"enter", 1 << RULE_HOOK, check_hook, TEXT(hooks[HOOK_ENTER])},
    {"leave", 1 << RULE_HOOK, check_hook, TEXT(hooks[HOOK_LEAVE])},
    {"access", 1 << RULE_HOOK, check_hook, TEXT(hooks[HOOK_ACCESS])},
    {"branch", 1 << RULE_HOOK, check_hook, TEXT(hooks[HOOK_BRANCH])},
    {"values", 1 << RULE_HOOK, set_values, 0},
    {"size", 1 << RULE_ALLOCATOR, set_size, 0},
    {"old", 1 << RULE_ALLOCATOR, set_pointer, 0},
    {"pointer", 1 << RULE_DEALLOCATOR, set_pointer, 0},
};

static bool
takes_key(const struct rule *rule, const struct key *key)
{
	return (key->actions & 1u << rule->action) != 0;
}

static bool
refuse_key(struct parser *parser, const char *name)
{
	fail(parser, "unknown key '%s'; %s takes", name,
	    actions[parser->rule->action]);
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (takes_key(parser->rule, &keys[i]))
			g_string_append_printf(parser->cause,
			    "%s %s=", i == 0 ? "" : ",", keys[i].name);
	return false;
}

static bool
parse_setting(struct parser *parser, char *word)
{
	char *value = strchr(word, '=');

	if (value == NULL)
		return fail(parser,
		    "'%s' is not key=value; put no spaces around '=', and quote a value that has any",
		    word);
	*value++ = '\0';
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		const struct key *key = &keys[i];

		if (strcmp(word, key->name) != 0 ||
		    !takes_key(parser->rule, key))
			continue;
		if (*value == '\0')
			return fail(parser, "%s= needs a value", word);
		if ((parser->seen & 1u << i) != 0)
			return fail(parser,
			    "%s= is given twice; write two rules", word);
		parser->seen |= 1u << i;
		if (key->text != 0)
			G_STRUCT_MEMBER(char *, parser->rule, key->text) =
			    g_strdup(value);
		return key->parse == NULL || key->parse(parser, value);
	}
	return refuse_key(parser, word);
}

static bool
has_word(struct parser *parser)
{
	parser->at += strspn(parser->at, BLANKS);
	return *parser->at != '\0' && *parser->at != '#';
}

/* Text pasted from a document has these, and a glob with one never matches. */
static bool
check_typography(struct parser *parser, const char *word)
{
	static const char *const lookalikes[] = {
	    "\u00a0", "\u2018", "\u2019", "\u201c", "\u201d"};

	for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++)
		if (strstr(word, lookalikes[i]) != NULL)
			return fail(parser,
			    "curly quote or no-break space in '%s'; type a plain one",
			    word);
	return true;
}

static bool
read_word(struct parser *parser, GString *word)
{
	const char *at = parser->at;

	g_string_truncate(word, 0);
	while (strchr(BLANKS "#", *at) == NULL) {
		const char *close;

		if (*at != '"' && *at != '\'') {
			g_string_append_c(word, *at++);
			continue;
		}
		if ((close = strchr(at + 1, *at)) == NULL)
			return fail(parser, "the quote %c is not closed", *at);
		g_string_append_len(word, at + 1, close - at - 1);
		at = close + 1;
	}
	parser->at = at;
	return check_typography(parser, word->str);
}

static bool
parse_action(struct parser *parser, const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
		if (strcmp(word, actions[i]) == 0) {
			parser->rule->action = i;
			return true;
		}
	}
	return fail(parser,
	    "unknown action '%s'; a rule starts with skip, trace, operands, hook, allocator or deallocator",
	    word);
}

static bool
check_hooks(struct parser *parser)
{
	char **hooks = parser->rule->hooks;
	bool on_calls = hooks[HOOK_ENTER] != NULL || hooks[HOOK_LEAVE] != NULL;

	if (on_calls && parser->rule->opcodes != NULL)
		return fail(parser,
		    "op= selects instructions, and enter= and leave= are for functions; write two rules");
	if (!on_calls && parser->rule->passes_values)
		return fail(parser, "values= is for enter= and leave= hooks");
	if (!on_calls && hooks[HOOK_ACCESS] == NULL &&
	    hooks[HOOK_BRANCH] == NULL)
		return fail(parser,
		    "no hook is named; add enter=, leave=, access= or branch=");
	return true;
}

static bool
check_complete(struct parser *parser)
{
	const struct rule *rule = parser->rule;

	if (rule->action == RULE_ALLOCATOR &&
	    (rule->function == NULL || rule->size == 0))
		return fail(parser,
		    "allocator needs fn= and size=, as in: allocator fn=pool_alloc size=2");
	if (rule->action == RULE_DEALLOCATOR &&
	    (rule->function == NULL || rule->pointer == 0))
		return fail(parser,
		    "deallocator needs fn= and pointer=, as in: deallocator fn=pool_free pointer=2");
	return rule->action != RULE_HOOK || check_hooks(parser);
}

/* Appends the rule's words, as they were written, to `label`. */
static bool
parse_words(struct parser *parser, GString *label)
{
	g_autoptr(GString) word = g_string_new(NULL);

	for (bool is_first = true; has_word(parser); is_first = false) {
		const char *start = parser->at;

		if (!read_word(parser, word) ||
		    !(is_first ? parse_action(parser, word->str) :
				 parse_setting(parser, word->str)))
			return false;
		g_autofree char *written = g_strndup(start, parser->at - start);

		g_string_append_c(label, ' ');
		rule_append_printable(label, written);
	}
	return check_complete(parser);
}

/* `label` holds "ORIGIN:LINE:", and on failure gains the cause. */
static bool
parse_line(GPtrArray *rules, const char *text, size_t size, GString *label)
{
	g_autofree char *line = g_strndup(text, size);
	g_autoptr(GString) cause = g_string_new(NULL);
	struct parser parser = {.at = line, .cause = cause};
	size_t place_length = label->len;

	/* Files that were joined together can have this mark on any line. */
	if (g_str_has_prefix(line, BYTE_ORDER_MARK))
		parser.at += strlen(BYTE_ORDER_MARK);
	if (strlen(line) != size) {
		fail(&parser, "this is not text; save the file as UTF-8");
	} else if (has_word(&parser)) {
		parser.rule = g_new0(struct rule, 1);
		g_ptr_array_add(rules, parser.rule);
		if (parse_words(&parser, label))
			parser.rule->label = g_strdup(label->str);
	}
	if (cause->len == 0)
		return true;
	g_string_append_c(g_string_truncate(label, place_length), ' ');
	rule_append_printable(label, cause->str);
	return false;
}

GPtrArray *
rule_parse_all(
    const char *origin, const char *text, size_t size, GString *error)
{
	g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(rule_free);
	g_autoptr(GString) label = g_string_new(NULL);

	for (size_t start = 0, line = 1; start < size; line++) {
		size_t end = start;

		while (end < size && text[end] != '\n' && text[end] != '\r')
			end++;
		g_string_printf(label, "%s:%zu:", origin, line);
		if (!parse_line(rules, text + start, end - start, label)) {
			g_string_assign(error, label->str);
			return NULL;
		}
		if (end + 1 < size && memcmp(text + end, "\r\n", 2) == 0)
			end++;
		start = end + 1;
	}
	return g_steal_pointer(&rules);
}

void
rule_free(void *pointer)
{
	struct rule *rule = pointer;

	for (int type = 0; type < HOOK_TYPES; type++)
		g_free(rule->hooks[type]);
	g_strfreev(rule->opcodes);
	g_free(rule->annotation);
	g_free(rule->file);
	g_free(rule->function);
	g_free(rule->label);
	g_free(rule);
}
