#include "analysis/heap/callees.h"

#include <glib.h>

#include "libc_table.h"

struct callees {
	const struct mt_program *program;
	GHashTable *traced; /* The symbols of the first `count` functions. */
	size_t count;
};

struct callees *
callees_new(const struct mt_program *program)
{
	struct callees *callees = g_new(struct callees, 1);

	*callees = (struct callees){
	    program, .traced = g_hash_table_new(g_str_hash, g_str_equal)};
	return callees;
}

void
callees_free(struct callees *callees)
{
	g_hash_table_unref(callees->traced);
	g_free(callees);
}

bool
callee_is_untraced(struct callees *callees, const struct mt_site *site)
{
	const struct mt_program *program = callees->program;

	while (callees->count < program->function_count)
		g_hash_table_add(callees->traced,
		    (char *)program->functions[callees->count++]->symbol);
	return *site->name != '\0' &&
	    !g_hash_table_contains(callees->traced, site->name);
}

const struct mt_site *
callees_find_unfollowed(struct callees *callees)
{
	for (size_t n = 1; n < callees->program->site_count; n++) {
		const struct mt_site *site = callees->program->sites[n];

		if ((site->effects & (MT_HANDS_POINTERS | MT_LOGS_POINTERS)) ==
			MT_HANDS_POINTERS &&
		    callee_is_untraced(callees, site) &&
		    libc_find(site->name) == NULL)
			return site;
	}
	return NULL;
}
