#include "analysis/layout/survey.h"

struct survey {
	const struct mt_program *program;
	GHashTable *by_type; /* To its struct surveyed_type, or to NULL. */
	GPtrArray *types;
};

static unsigned
hash_type(const void *key)
{
	const struct mt_type *type = key;

	return g_str_hash(type->name) + type->size;
}

static gboolean
types_equal(const void *a, const void *b)
{
	return types_are_same(a, b);
}

static struct surveyed_type *
find_type(struct survey *survey, const struct mt_type *type)
{
	struct surveyed_type *surveyed = NULL;

	if (g_hash_table_lookup_extended(
		survey->by_type, type, NULL, (void **)&surveyed))
		return surveyed;
	if (type_is_structure(type)) {
		surveyed = g_malloc0(sizeof(*surveyed) +
		    type->member_count * sizeof(*surveyed->members));
		surveyed->type = type;
		g_ptr_array_add(survey->types, surveyed);
	}
	g_hash_table_insert(survey->by_type, (void *)type, surveyed);
	return surveyed;
}

static void
add_row(struct survey *survey, const struct miss_row *row)
{
	const struct mt_site *site = survey->program->sites[row->site];
	struct nesting at = {.type = site->type, .offset = site->type_offset};
	uint64_t accesses =
	    row->counts.accesses[MT_LOAD] + row->counts.accesses[MT_STORE];

	for (bool has_type = at.type != NULL; has_type;
	    has_type = nesting_descend(&at)) {
		struct surveyed_type *surveyed = find_type(survey, at.type);
		struct surveyed_member *member;

		if (surveyed == NULL)
			continue;
		member = &surveyed->members[type_member_at(at.type, at.offset)];
		member->misses += miss_count(&row->counts, CACHE_L1);
		member->accesses += accesses;
		surveyed->misses += miss_count(&row->counts, CACHE_L1);
		surveyed->accesses += accesses;
	}
}

/* Padding goes in the outermost structure that the code names. */
static void
add_contention(struct survey *survey, const struct contention *contention)
{
	g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);

	for (unsigned n = 0; n < contention->sites->len; n++) {
		const struct mt_site *site = contention->sites->pdata[n];
		struct surveyed_type *surveyed =
		    site->type != NULL ? find_type(survey, site->type) : NULL;

		if (surveyed == NULL)
			continue;
		surveyed->members[type_member_at(site->type, site->type_offset)]
		    .is_contended = true;
		if (g_hash_table_add(counted, surveyed))
			surveyed->contended_accesses += contention->accesses;
	}
}

static int
compare_types(const void *left, const void *right)
{
	const struct surveyed_type *a = *(void *const *)left,
				   *b = *(void *const *)right;
	uint64_t x = a->misses + a->contended_accesses,
		 y = b->misses + b->contended_accesses;

	return x != y ?
	    (x < y) - (x > y) :
	    (a->accesses < b->accesses) - (a->accesses > b->accesses);
}

GPtrArray *
survey_types(const struct mt_program *program, const struct misses *misses,
    const struct contentions *contentions)
{
	g_autoptr(GArray) rows = misses_rows(misses, MISS_BY_SITE);
	struct survey survey = {program,
	    g_hash_table_new(hash_type, types_equal),
	    g_ptr_array_new_with_free_func(g_free)};

	for (unsigned n = 0; n < rows->len; n++)
		add_row(&survey, &g_array_index(rows, struct miss_row, n));
	for (unsigned n = 0; n < contentions->rows->len; n++)
		if (!((const struct contention *)contentions->rows->pdata[n])
			->is_true)
			add_contention(&survey, contentions->rows->pdata[n]);
	g_ptr_array_sort(survey.types, compare_types);
	g_hash_table_unref(survey.by_type);
	return survey.types;
}
