#include "analysis/layout/first_level.h"

void
first_level_init(
    struct first_level *first, const struct cache_geometry *geometry)
{
	const struct cache_geometry unused = {
	    geometry->line, 1, geometry->line};

	*first = (struct first_level){.geometry = *geometry,
	    .caches =
		caches_new((struct cache_geometry[]){*geometry, unused, unused},
		    &(struct cache_extras){0})};
}

void
first_level_clear(struct first_level *first)
{
	caches_free(first->caches);
}

void
first_level_select(struct first_level *first, const struct mt_process *process,
    uint32_t thread)
{
	first->level =
	    &caches_find(first->caches, process, thread)->levels[CACHE_L1];
	repeat_filter_reset(&first->filter, &first->geometry);
}
