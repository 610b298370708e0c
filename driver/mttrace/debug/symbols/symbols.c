#include "debug/symbols/symbols.h"

#include <string.h>

#include "debug/symbols/types.h"

/* Takes the name. Nobody types the ABI tag at the end of one. */
static void
add_name(GHashTable *table, char *name, const struct declaration *declaration)
{
	char *tag = g_strrstr(name, "[abi:");

	if (tag != NULL && strchr(tag, ']') == name + strlen(name) - 1)
		*tag = '\0';
	GPtrArray *list = g_hash_table_lookup(table, name);

	if (list == NULL)
		g_hash_table_insert(table, name, list = g_ptr_array_new());
	else
		g_free(name);
	g_ptr_array_add(list, (void *)declaration);
}

/* A static variable is also known as FUNCTION::NAME. */
static void
index_declaration(struct symbols *symbols, struct declaration *declaration)
{
	const struct declaration *function =
	    scope_function(declaration->parent);
	const char *name = declaration->name;

	if (declaration->kind >= DECLARED_GLOBAL && declaration->value != 0)
		g_ptr_array_add(symbols->by_address, declaration);
	if (*name == '\0')
		return;
	if (declaration_is_type(declaration))
		add_name(symbols->types, g_strdup(name), declaration);
	else if (declaration->kind == DECLARED_GLOBAL && function != NULL)
		add_name(symbols->values,
		    g_strconcat(function->name, "::", name, NULL), declaration);
	else if (declaration->kind >= DECLARED_GLOBAL ||
	    declaration->kind == DECLARED_ENUMERATOR ||
	    (declaration->kind == DECLARED_FUNCTION &&
		declaration->type != NULL && function == NULL) ||
	    (declaration->flags & DECLARED_THREAD_LOCAL) != 0)
		add_name(symbols->values, g_strdup(name), declaration);
}

static bool
is_tagged(const struct declaration *type)
{
	return type->kind >= DECLARED_ENUM;
}

static void
complete_types(void *name, void *list, void *unused)
{
	const GPtrArray *types = list;
	const struct declaration *definition = NULL;

	(void)name, (void)unused;
	for (unsigned i = 0; i < types->len && definition == NULL; i++) {
		const struct declaration *type = types->pdata[i];

		if (type->kind >= DECLARED_STRUCT &&
		    (type->flags & DECLARED_INCOMPLETE) == 0)
			definition = type;
	}
	for (unsigned i = 0; i < types->len; i++) {
		struct declaration *type = types->pdata[i];

		if (type->kind >= DECLARED_STRUCT &&
		    (type->flags & DECLARED_INCOMPLETE) != 0)
			type->definition = definition;
	}
}

/* Of those at one address, one that has a type comes last. */
static int
compare_addresses(gconstpointer a, gconstpointer b)
{
	const struct declaration *x = *(const struct declaration *const *)a;
	const struct declaration *y = *(const struct declaration *const *)b;

	if (x->value != y->value)
		return x->value < y->value ? -1 : 1;
	return (x->type != NULL) - (y->type != NULL);
}

static GHashTable *
name_table_new(void)
{
	return g_hash_table_new_full(
	    g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

struct symbols *
symbols_new(struct mt_state state)
{
	struct symbols *symbols = g_new(struct symbols, 1);

	*symbols = (struct symbols){
	    .units = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	    .values = name_table_new(),
	    .types = name_table_new(),
	    .by_address = g_ptr_array_new()};
	for (size_t i = 0; i < state.unit_count; i++) {
		const struct mt_state_unit *unit = &state.units[i];

		if (unit->declaration_count == 0 ||
		    g_hash_table_contains(symbols->units, unit->declarations))
			continue;
		struct declaration *all = declarations_load(unit);

		g_hash_table_insert(
		    symbols->units, (void *)unit->declarations, all);
		for (size_t n = 0; n < unit->declaration_count; n++)
			index_declaration(symbols, &all[n]);
	}
	g_hash_table_foreach(symbols->types, complete_types, NULL);
	g_ptr_array_sort(symbols->by_address, compare_addresses);
	return symbols;
}

void
symbols_add_sites(struct symbols *symbols, const struct mt_program *program)
{
	symbols->sites = g_new0(struct site_symbols, program->site_count);
	for (size_t i = 0; i < program->site_count; i++) {
		struct mt_state_site site = mt_state_of_site(program->sites[i]);
		const struct declaration *all =
		    g_hash_table_lookup(symbols->units, site.declarations);

		symbols->sites[i].state = site.state;
		if (all != NULL &&
		    site.declaration - 1 < all->unit->declaration_count)
			symbols->sites[i].declaration =
			    &all[site.declaration - 1];
	}
}

void
symbols_free(struct symbols *symbols)
{
	g_hash_table_destroy(symbols->values);
	g_hash_table_destroy(symbols->types);
	g_hash_table_destroy(symbols->units);
	g_ptr_array_unref(symbols->by_address);
	g_free(symbols->sites);
	g_free(symbols);
}

static const struct declaration *
outer_scope(const struct declaration *scope)
{
	return scope->kind != DECLARED_FUNCTION ? scope->parent : NULL;
}

const struct declaration *
symbols_find_local(const struct declaration *scope, const char *name)
{
	for (; scope != NULL; scope = outer_scope(scope))
		FOR_CHILDREN (child, scope)
			if (declaration_is_variable(child) &&
			    strcmp(child->name, name) == 0)
				return child;
	return NULL;
}

static const struct declaration *
choose(const GPtrArray *list, const struct declaration *scope, bool wants_tag)
{
	const struct declaration *best = NULL;
	int best_score = -1;

	for (unsigned i = 0; list != NULL && i < list->len; i++) {
		const struct declaration *found = list->pdata[i];
		bool is_tag = declaration_is_type(found) && is_tagged(found);
		int score = 8 * (is_tag == wants_tag) +
		    4 * (found->kind != DECLARED_FUNCTION) +
		    2 *
			(found->kind != DECLARED_SYMBOL ||
			    found->type != NULL) +
		    (scope != NULL && found->unit == scope->unit);

		if (score > best_score && (is_tag || !wants_tag)) {
			best = found;
			best_score = score;
		}
	}
	return best;
}

/* Tries the name in each namespace and class around the scope's function. */
static const struct declaration *
find_qualified(GHashTable *table, const struct declaration *scope,
    const char *name, bool wants_tag)
{
	const struct declaration *function = scope_function(scope), *found;
	g_autoptr(GString) text =
	    g_string_new(function != NULL ? function->name : "");
	const char *end;

	if (g_str_has_prefix(name, "::"))
		return choose(
		    g_hash_table_lookup(table, name + 2), scope, wants_tag);
	while ((end = g_strrstr(text->str, "::")) != NULL) {
		size_t length = end - text->str;

		g_string_append(g_string_truncate(text, length + 2), name);
		found = choose(
		    g_hash_table_lookup(table, text->str), scope, wants_tag);
		if (found != NULL)
			return found;
		g_string_truncate(text, length);
	}
	found = choose(g_hash_table_lookup(table, name), scope, wants_tag);
	g_string_printf(text, "(anonymous namespace)::%s", name);
	return found != NULL ?
	    found :
	    choose(g_hash_table_lookup(table, text->str), scope, wants_tag);
}

const struct declaration *
symbols_find_global(const struct symbols *symbols,
    const struct declaration *scope, const char *name)
{
	return find_qualified(symbols->values, scope, name, false);
}

const struct declaration *
symbols_find_type(const struct symbols *symbols,
    const struct declaration *scope, const char *name, bool is_tagged)
{
	return find_qualified(symbols->types, scope, name, is_tagged);
}

static bool
differ_only_in_spaces(const char *a, const char *b)
{
	for (;; a++, b++) {
		while (*a == ' ')
			a++;
		while (*b == ' ')
			b++;
		if (*a != *b || *a == '\0')
			return *a == *b;
	}
}

const char *
symbols_spell_type(const struct symbols *symbols, const char *typed)
{
	GHashTableIter all;
	void *name;

	g_hash_table_iter_init(&all, symbols->types);
	while (g_hash_table_iter_next(&all, &name, NULL))
		if (differ_only_in_spaces(name, typed))
			return name;
	return NULL;
}

const struct declaration *
symbols_at(const struct symbols *symbols, uint64_t address)
{
	const struct declaration **list =
	    (const struct declaration **)symbols->by_address->pdata;
	size_t low = 0, high = symbols->by_address->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (list[middle]->value <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low > 0 &&
		address - list[low - 1]->value < MAX(list[low - 1]->size, 1) ?
	    list[low - 1] :
	    NULL;
}

static int
compare_arguments(gconstpointer a, gconstpointer b)
{
	unsigned x = (*(const struct declaration *const *)a)->argument;
	unsigned y = (*(const struct declaration *const *)b)->argument;

	return (x > y) - (x < y);
}

static void
add_variables(GPtrArray *list, const struct declaration *scope, bool arguments,
    bool statics)
{
	FOR_CHILDREN (child, scope)
		if (declaration_is_variable(child) && *child->name != '\0' &&
		    (child->argument != 0) == arguments &&
		    (child->kind == DECLARED_GLOBAL) == statics)
			g_ptr_array_add(list, (void *)child);
}

/* As in gdb, a scope's static variables come before its others. */
GPtrArray *
scope_variables(const struct declaration *scope, bool arguments)
{
	GPtrArray *variables = g_ptr_array_new();

	for (; scope != NULL; scope = outer_scope(scope)) {
		add_variables(variables, scope, arguments, true);
		add_variables(variables, scope, arguments, false);
	}
	g_ptr_array_sort(variables, compare_arguments);
	return variables;
}
