#include "input/site_groups.h"

#include <glib.h>
#include <string.h>

const char *
position_key(const struct mt_position *position, enum grouping grouping)
{
	const char *path = position_path(position);
	g_autofree char *key = NULL;

	if (grouping == GROUP_BY_FILE)
		return path;
	key = g_strdup_printf("%s\n%s\n%u", path,
	    *position->symbol != '\0' ? position->symbol : position->function,
	    grouping == GROUP_BY_LINE ? position->line : 0);
	return g_intern_string(key);
}

bool
function_is_continuation(const struct mt_function *function)
{
	static const char *const marks[] = {
	    ".resume", ".destroy", ".cleanup", ".omp_", ".omp."};

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		if (strstr(function->symbol, marks[i]) != NULL)
			return true;
	return false;
}

/* A function's body may take lines from other files, and is still one. */
static const struct mt_position *
position_for(const struct mt_site *site, enum grouping grouping)
{
	if (grouping == GROUP_BY_FUNCTION && site->owner != NULL &&
	    site->position->inlined_at == NULL)
		return site->owner->position;
	return site->position;
}

struct groups *
groups_new(const struct mt_program *program, enum grouping grouping)
{
	struct groups *groups = g_new(struct groups, 1);
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
	GPtrArray *positions = g_ptr_array_new();
	const struct mt_position *last = NULL;
	void *index = NULL;

	groups->of_site = g_new(uint32_t, program->site_count);
	for (size_t i = 0; i < program->site_count; i++) {
		const struct mt_function *owner = program->sites[i]->owner;
		const struct mt_position *at =
		    position_for(program->sites[i], grouping);
		const char *key =
		    at == last ? NULL : position_key(at, grouping);

		if (key != NULL &&
		    !g_hash_table_lookup_extended(indexes, key, NULL, &index)) {
			index = GUINT_TO_POINTER(positions->len);
			g_hash_table_insert(indexes, (void *)key, index);
			g_ptr_array_add(positions, (void *)at);
		}
		/* A function is placed at its own entry, if it has one. */
		if (grouping == GROUP_BY_FUNCTION && at != last &&
		    at->inlined_at == NULL && owner != NULL &&
		    !function_is_continuation(owner))
			positions->pdata[GPOINTER_TO_UINT(index)] = (void *)at;
		groups->of_site[i] = GPOINTER_TO_UINT(index);
		last = at;
	}
	groups->count = positions->len;
	groups->positions =
	    (const struct mt_position **)g_ptr_array_free(positions, false);
	return groups;
}

void
groups_free(struct groups *groups)
{
	g_free(groups->of_site);
	g_free(groups->positions);
	g_free(groups);
}
