/*
 * Globs are slow and instructions are many, so the globs are tried once for
 * each function and file. What passes is a short list of candidates, which
 * positions share, and only lines and opcodes are checked each time.
 */
#include <fnmatch.h>
#include <string.h>

#include "ir/ir.h"
#include "names.h"
#include "rules/annotations.h"
#include "rules/kinds.h"
#include "rules/rules.h"

struct rules {
	GPtrArray *rules;
	GPtrArray *matches;	 /* For each rule, a set of functions' names. */
	GHashTable *by_place;	 /* Owns the arrays of candidates. */
	GHashTable *by_position; /* Borrows them. */
	GHashTable *annotations; /* Of the current module, or NULL. */
	bool add_recording, have_allocators;
	unsigned hook_types; /* A bit for each that some rule has. */
};

struct candidate {
	const struct rule *rule;
	GHashTable *matches;
	bool is_noted;
};

struct rules *
rules_new(void)
{
	struct rules *rules = g_new0(struct rules, 1);

	rules->rules = g_ptr_array_new_with_free_func(rule_free);
	rules->matches =
	    g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
	rules->by_place = g_hash_table_new_full(
	    g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
	rules->by_position = g_hash_table_new(NULL, NULL);
	return rules;
}

void
rules_free(struct rules *rules)
{
	g_hash_table_unref(rules->by_position);
	g_hash_table_unref(rules->by_place);
	g_ptr_array_unref(rules->matches);
	g_ptr_array_unref(rules->rules);
	g_free(rules);
}

static bool
records(const struct rule *rule)
{
	if (rule->action != RULE_TRACE)
		return rule->action == RULE_OPERANDS;
	return !rule->has_kinds || rule->adds_kinds ||
	    (rule->kinds & ~MT_TRACE_PC) != 0;
}

static bool
is_about_blocks(const struct rule *rule)
{
	return rule->action == RULE_ALLOCATOR ||
	    rule->action == RULE_DEALLOCATOR;
}

bool
rules_parse(struct rules *rules, const char *origin, const char *text,
    size_t size, GString *error)
{
	GPtrArray *added = rule_parse_all(origin, text, size, error);

	if (added == NULL)
		return false;
	for (unsigned i = 0; i < added->len; i++) {
		const struct rule *rule = added->pdata[i];

		rules->add_recording |= records(rule);
		rules->have_allocators |= is_about_blocks(rule);
		for (int type = 0; type < HOOK_TYPES; type++)
			rules->hook_types |= (rule->hooks[type] != NULL)
			    << type;
		g_ptr_array_add(rules->matches,
		    g_hash_table_new_full(
			g_str_hash, g_str_equal, g_free, NULL));
	}
	g_ptr_array_extend_and_steal(rules->rules, added);
	g_hash_table_remove_all(rules->by_place);
	return true;
}

bool
rules_add_recording(const struct rules *rules)
{
	return rules->add_recording;
}

bool
rules_have_hook(const struct rules *rules, enum hook_type type)
{
	return (rules->hook_types & 1u << type) != 0;
}

void
rules_begin_module(struct rules *rules, LLVMModuleRef module)
{
	rules->annotations = annotations_read(module);
}

void
rules_end_module(struct rules *rules)
{
	g_hash_table_remove_all(rules->by_position);
	g_clear_pointer(&rules->annotations, g_hash_table_unref);
}

static bool
has_annotation(const char *annotations, const char *glob)
{
	g_auto(GStrv) all = g_strsplit(annotations, "\n", -1);

	for (char **text = all; *text != NULL; text++)
		if (fnmatch(glob, *text, 0) == 0)
			return true;
	return false;
}

static bool
globs_match(
    const struct rule *rule, const struct position *at, const char *annotations)
{
	return (rule->annotation == NULL ||
		   has_annotation(annotations, rule->annotation)) &&
	    (rule->function == NULL ||
		function_matches(rule->function, at->symbol, at->function)) &&
	    (rule->file == NULL ||
		file_matches(rule->file, at->directory, at->file));
}

/* Calls have candidates of their own, since --mt-explain lists them apart. */
static GPtrArray *
place_candidates(struct rules *rules, const struct position *at, bool is_call)
{
	const char *annotations =
	    annotations_of(rules->annotations, at->symbol);
	g_autofree char *key = g_strdup_printf("%d%s\n%s\n%s\n%s", is_call,
	    at->symbol, at->directory, at->file, annotations);
	GPtrArray *candidates = g_hash_table_lookup(rules->by_place, key);

	if (candidates != NULL)
		return candidates;
	candidates = g_ptr_array_new_with_free_func(g_free);
	for (unsigned i = 0; i < rules->rules->len; i++) {
		struct candidate candidate = {
		    .rule = rules->rules->pdata[i],
		    .matches = rules->matches->pdata[i],
		};

		if (globs_match(candidate.rule, at, annotations))
			g_ptr_array_add(candidates,
			    g_memdup2(&candidate, sizeof(candidate)));
	}
	g_hash_table_insert(rules->by_place, g_steal_pointer(&key), candidates);
	return candidates;
}

static GPtrArray *
position_candidates(struct rules *rules, const struct position *at)
{
	GPtrArray *candidates = g_hash_table_lookup(rules->by_position, at);

	if (candidates == NULL) {
		candidates = place_candidates(rules, at, false);
		g_hash_table_insert(rules->by_position, (void *)at, candidates);
	}
	return candidates;
}

static bool
selects(const struct rule *rule, unsigned line, const char *opcode)
{
	if (rule->first_line != 0 &&
	    (line < rule->first_line || line > rule->last_line))
		return false;
	return rule->opcodes == NULL ||
	    (opcode != NULL &&
		g_strv_contains((const char **)rule->opcodes, opcode));
}

static void
note_match(struct candidate *candidate, const char *prefix, const char *name)
{
	if (!candidate->is_noted)
		g_hash_table_add(
		    candidate->matches, g_strconcat(prefix, name, NULL));
	candidate->is_noted = true;
}

static unsigned
traced_kinds(const struct rule *rule, unsigned kinds)
{
	if (rule->has_kinds && !rule->adds_kinds)
		return rule->kinds;
	/* Counts cannot join events. */
	if ((kinds & ~MT_TRACE_PC) == 0 ||
	    (rule->adds_kinds && kinds == MT_TRACE_COUNTS))
		kinds = (kinds & MT_TRACE_PC) | KINDS_DEFAULT;
	return kinds | rule->kinds;
}

unsigned
rules_kinds(struct rules *rules, const struct position *at, const char *opcode,
    unsigned kinds)
{
	unsigned chosen = kinds, operands = 0;

	if (rules->rules->len == 0)
		return kinds;
	GPtrArray *candidates = position_candidates(rules, at);

	FOR_EACH (struct candidate, candidate, candidates) {
		const struct rule *rule = candidate->rule;

		if (rule->action == RULE_HOOK || is_about_blocks(rule) ||
		    (rule->action == RULE_OPERANDS && opcode == NULL) ||
		    !selects(rule, at->line, opcode))
			continue;
		note_match(candidate, "", at->function);
		if (rule->action == RULE_OPERANDS)
			operands = MT_TRACE_OPERANDS;
		else if (rule->action == RULE_TRACE)
			chosen = traced_kinds(rule, kinds);
		else
			chosen = 0;
	}
	return chosen | operands;
}

static bool
has_hook(const struct rule *rule, enum hook_type type)
{
	return rule->hooks[type] != NULL ||
	    (type == HOOK_ENTER && rule->hooks[HOOK_LEAVE] != NULL);
}

GPtrArray *
rules_hooks(struct rules *rules, const struct position *at, const char *opcode,
    enum hook_type type)
{
	GPtrArray *candidates = position_candidates(rules, at);
	GPtrArray *found = g_ptr_array_new();

	FOR_EACH (struct candidate, candidate, candidates) {
		if (has_hook(candidate->rule, type) &&
		    selects(candidate->rule, at->line, opcode)) {
			note_match(candidate, "", at->function);
			g_ptr_array_add(found, (void *)candidate->rule);
		}
	}
	return found;
}

static bool
names_function(const struct rule *rule)
{
	return rule->annotation != NULL ||
	    (rule->function != NULL &&
		rule->function[strspn(rule->function, "*")] != '\0');
}

GPtrArray *
rules_wrappers(struct rules *rules, const struct position *call)
{
	GPtrArray *candidates = place_candidates(rules, call, true);
	GPtrArray *found = g_ptr_array_new();

	FOR_EACH (struct candidate, candidate, candidates) {
		if (has_hook(candidate->rule, HOOK_ENTER) &&
		    names_function(candidate->rule) &&
		    selects(candidate->rule, call->line, NULL)) {
			note_match(candidate, "calls to ", call->function);
			g_ptr_array_add(found, (void *)candidate->rule);
		}
	}
	return found;
}

bool
rules_have_allocators(const struct rules *rules)
{
	return rules->have_allocators;
}

GPtrArray *
rules_allocators(struct rules *rules, const struct position *function)
{
	GPtrArray *candidates = position_candidates(rules, function);
	GPtrArray *found = g_ptr_array_new();

	FOR_EACH (struct candidate, candidate, candidates)
		if (is_about_blocks(candidate->rule))
			g_ptr_array_add(found, (void *)candidate->rule);
	return found;
}

void
rules_note_allocator(struct rules *rules, const struct position *function,
    const struct rule *rule)
{
	GPtrArray *candidates = position_candidates(rules, function);

	FOR_EACH (struct candidate, candidate, candidates)
		if (candidate->rule == rule)
			note_match(candidate, "", function->function);
}

void
rules_explain(const struct rules *rules, GString *lines)
{
	for (unsigned i = 0; i < rules->rules->len; i++) {
		const struct rule *rule = rules->rules->pdata[i];
		g_autoptr(GList) names =
		    g_list_sort(g_hash_table_get_keys(rules->matches->pdata[i]),
			(GCompareFunc)g_strcmp0);

		g_string_append_printf(lines, "%s: matched%s", rule->label,
		    names == NULL ? " nothing" : "");
		for (GList *name = names; name != NULL; name = name->next) {
			g_string_append(lines, name == names ? " " : ", ");
			rule_append_printable(lines, name->data);
		}
		g_string_append_c(lines, '\n');
	}
}
