#include "input/site_groups.h"

#include <string.h>

#include "input/session.h"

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

/* A function is one group even if its body includes lines of other files. */
static const struct mt_position *
position_for(const struct mt_site *site, enum grouping grouping)
{
	if (grouping == GROUP_BY_FUNCTION && site->owner != NULL &&
	    site->position->inlined_at == NULL)
		return site->owner->position;
	return site->position;
}

/*
 * Positions in one unit share their strings. Comparing those by address spares
 * most calls of position_key(), which is slow for long C++ symbols.
 */
static unsigned
function_hash(const void *key)
{
	const struct mt_position *at = key;

	return g_direct_hash(at->symbol) * 31 + g_direct_hash(at->file);
}

static int
function_equal(const void *first, const void *second)
{
	const struct mt_position *a = first, *b = second;

	return a->symbol == b->symbol && a->function == b->function &&
	    a->file == b->file && a->directory == b->directory;
}

static unsigned
line_hash(const void *key)
{
	return function_hash(key) * 31 +
	    ((const struct mt_position *)key)->line;
}

static int
line_equal(const void *first, const void *second)
{
	const struct mt_position *a = first, *b = second;

	return function_equal(a, b) && a->line == b->line;
}

static uint32_t
group_of(struct groups *groups, const struct mt_position *at)
{
	void *key, *index;

	if (g_hash_table_lookup_extended(groups->by_position, at, NULL, &index))
		return GPOINTER_TO_UINT(index);
	key = (void *)position_key(at, groups->grouping);
	if (!g_hash_table_lookup_extended(groups->by_key, key, NULL, &index)) {
		index = GSIZE_TO_POINTER(groups->count);
		groups->positions[groups->count++] = at;
		g_hash_table_insert(groups->by_key, key, index);
	}
	g_hash_table_insert(groups->by_position, (void *)at, index);
	return GPOINTER_TO_UINT(index);
}

void
groups_update(struct groups *groups)
{
	const struct mt_program *program = groups->program;

	for (; groups->known_sites < program->site_count;
	    groups->known_sites++) {
		size_t index = groups->known_sites;
		const struct mt_site *site = program->sites[index];
		const struct mt_position *at =
		    position_for(site, groups->grouping);
		uint32_t group = groups->of_site[index] = group_of(groups, at);

		/* A function is placed at its own entry, if it has one. */
		if (groups->grouping == GROUP_BY_FUNCTION &&
		    site->kind == MT_ENTER &&
		    !function_is_continuation(site->owner))
			groups->positions[group] = at;
	}
}

struct groups *
groups_new(const struct mt_program *program, enum grouping grouping)
{
	struct groups *groups = g_new(struct groups, 1);

	*groups =
	    (struct groups){.of_site = g_new(uint32_t, site_capacity(program)),
		.positions =
		    g_new(const struct mt_position *, site_capacity(program)),
		.program = program,
		.grouping = grouping,
		.by_key = g_hash_table_new(NULL, NULL),
		.by_position = grouping == GROUP_BY_LINE ?
		    g_hash_table_new(line_hash, line_equal) :
		    g_hash_table_new(function_hash, function_equal)};
	groups_update(groups);
	return groups;
}

void
groups_free(struct groups *groups)
{
	g_hash_table_unref(groups->by_key);
	g_hash_table_unref(groups->by_position);
	g_free(groups->of_site);
	g_free(groups->positions);
	g_free(groups);
}
