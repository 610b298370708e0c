#include "debug/symbols/declaration.h"

/* No real type is made from so many others, one after another. */
#define CHAIN_MAX 128

static const char *
text_at(const struct mt_state_unit *unit, uint32_t offset)
{
	return offset < unit->strings_size ? unit->strings + offset : "";
}

static struct declaration
convert(const struct mt_state_unit *unit, struct declaration *all, size_t n)
{
	const struct plan_declaration *row = &unit->declarations[n];
	struct declaration converted = {
	    .kind = row->kind < DECLARED_KIND_COUNT ? row->kind :
						      DECLARED_PARAMETER,
	    .flags = row->flags,
	    .argument = row->argument,
	    .name = text_at(unit, row->name),
	    .size = row->size,
	    .value = row->value,
	    .unit = unit};

	if (row->type - 1 < unit->declaration_count &&
	    unit->declarations[row->type - 1].kind <= DECLARED_UNION)
		converted.type = &all[row->type - 1];
	if (row->parent - 1 < n)
		converted.parent = &all[row->parent - 1];
	if (converted.kind >= DECLARED_GLOBAL)
		converted.value = row->value - 1 < unit->address_count ?
		    unit->addresses[row->value - 1] :
		    0;
	return converted;
}

static void
cut_cycle(struct declaration *declaration)
{
	const struct declaration *at = declaration;

	for (unsigned length = 0; at != NULL; at = at->type) {
		if (length++ == CHAIN_MAX) {
			declaration->type = NULL;
			return;
		}
	}
}

struct declaration *
declarations_load(const struct mt_state_unit *unit)
{
	struct declaration *all =
	    g_new(struct declaration, unit->declaration_count);

	for (size_t n = 0; n < unit->declaration_count; n++)
		all[n] = convert(unit, all, n);
	for (size_t n = unit->declaration_count; n-- > 0;) {
		struct declaration *parent =
		    (struct declaration *)all[n].parent;

		cut_cycle(&all[n]);
		if (parent != NULL) {
			all[n].next = parent->children;
			parent->children = &all[n];
		}
	}
	return all;
}

const struct declaration *
scope_function(const struct declaration *scope)
{
	while (scope != NULL && scope->kind != DECLARED_FUNCTION)
		scope = scope->parent;
	return scope;
}
