#include "analysis/cache/hierarchy.h"

#include "analysis/cache/prefetcher.h"
#include "state/maps/shadow_memory.h"

#define HOST_CACHES "/sys/devices/system/cpu/cpu0/cache"

/* A trace does not say when a thread ends, so the longest idle is dropped. */
#define MAX_CORES 1024

#define DIRECTORY_PAGE_SHIFT 6

/* What a thread has to itself. An extra that is not wanted is zeros. */
struct core {
	struct cache cache;
	uint32_t thread;
	GList link; /* In `by_use`. */
	struct level tlb;
	struct prefetcher *prefetcher;
	struct causes *causes[CACHE_LEVELS]; /* The last is shared. */
};

/* Which threads' own levels may have a line. */
struct holders {
	uint32_t thread; /* The last to touch it, or 0. */
	bool are_several;
};

struct caches {
	struct cache_geometry geometry[CACHE_LEVELS];
	struct cache_extras extras;
	const struct mt_process *process;
	GHashTable *by_thread; /* Owns the cores. */
	GQueue by_use;	       /* Most recent first. */
	struct level shared;
	struct causes *shared_causes;
	struct shadow_memory *directory; /* Holders, for invalidation. */
	unsigned directory_shift;	 /* That of the longer private line. */
};

/* A file's text, or "". */
static char *
host_fact(unsigned index, const char *name)
{
	g_autofree char *path =
	    g_strdup_printf(HOST_CACHES "/index%u/%s", index, name);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? text :
							      g_strdup("");
}

static uint64_t
host_number(unsigned index, const char *name)
{
	g_autofree char *text = host_fact(index, name);

	return g_ascii_strtoull(text, NULL, 10);
}

/* The kernel is asked, since sysconf() is wrong under many hypervisors. */
void
cache_geometry_of_host(struct cache_geometry geometry[CACHE_LEVELS])
{
	uint64_t level;

	geometry[CACHE_L1] = (struct cache_geometry){32 << 10, 8, 64};
	geometry[CACHE_L2] = (struct cache_geometry){1 << 20, 16, 64};
	geometry[CACHE_LLC] = (struct cache_geometry){8 << 20, 16, 64};
	for (unsigned n = 0; (level = host_number(n, "level")) != 0; n++) {
		g_autofree char *type = host_fact(n, "type");
		struct cache_geometry found = {host_number(n, "size") << 10,
		    host_number(n, "ways_of_associativity"),
		    host_number(n, "coherency_line_size")};

		if (level <= CACHE_LEVELS &&
		    !g_str_has_prefix(type, "Instruction") &&
		    cache_geometry_fault(&found) == NULL)
			geometry[level - 1] = found;
	}
}

static void
core_free(void *data)
{
	struct core *core = data;

	for (int n = CACHE_L1; n < CACHE_LLC; n++) {
		level_clear(&core->cache.levels[n]);
		g_clear_pointer(&core->causes[n], causes_free);
	}
	level_clear(&core->tlb);
	g_free(core->prefetcher);
	g_free(core);
}

struct caches *
caches_new(const struct cache_geometry geometry[CACHE_LEVELS],
    const struct cache_extras *extras)
{
	struct caches *caches = g_new0(struct caches, 1);

	for (int n = 0; n < CACHE_LEVELS; n++)
		caches->geometry[n] = geometry[n];
	caches->extras = *extras;
	caches->by_thread = g_hash_table_new_full(NULL, NULL, NULL, core_free);
	caches->directory_shift = __builtin_ctzll(
	    MAX(geometry[CACHE_L1].line, geometry[CACHE_L2].line));
	return caches;
}

static void
end_process(struct caches *caches)
{
	g_hash_table_remove_all(caches->by_thread);
	g_queue_init(&caches->by_use);
	level_clear(&caches->shared);
	g_clear_pointer(&caches->shared_causes, causes_free);
	g_clear_pointer(&caches->directory, shadow_free);
}

void
caches_free(struct caches *caches)
{
	end_process(caches);
	g_hash_table_unref(caches->by_thread);
	g_free(caches);
}

static void
begin_process(struct caches *caches, const struct mt_process *process)
{
	end_process(caches);
	caches->process = process;
	caches->shared = level_new(&caches->geometry[CACHE_LLC]);
	if (caches->extras.has_causes)
		caches->shared_causes =
		    causes_new(&caches->geometry[CACHE_LLC]);
	if (caches->extras.has_invalidation)
		caches->directory =
		    shadow_new(sizeof(struct holders), DIRECTORY_PAGE_SHIFT);
}

static struct core *
core_new(const struct caches *caches, uint32_t thread)
{
	const struct cache_extras *extras = &caches->extras;
	struct core *core = g_new(struct core, 1);

	*core = (struct core){.cache.levels[CACHE_LLC] = caches->shared,
	    .causes[CACHE_LLC] = caches->shared_causes,
	    .thread = thread,
	    .link.data = core};
	for (int n = CACHE_L1; n < CACHE_LLC; n++) {
		core->cache.levels[n] = level_new(&caches->geometry[n]);
		if (extras->has_causes)
			core->causes[n] = causes_new(&caches->geometry[n]);
	}
	if (extras->tlb.size != 0)
		core->tlb = level_new(&extras->tlb);
	if (extras->has_prefetcher)
		core->prefetcher = g_new0(struct prefetcher, 1);
	return core;
}

static struct core *
core_of(const struct caches *caches, uint32_t thread)
{
	return g_hash_table_lookup(caches->by_thread, GUINT_TO_POINTER(thread));
}

static struct core *
add_core(struct caches *caches, uint32_t thread)
{
	struct core *core = core_new(caches, thread);

	if (caches->by_use.length == MAX_CORES) {
		struct core *idle =
		    g_queue_pop_tail_link(&caches->by_use)->data;

		g_hash_table_remove(
		    caches->by_thread, GUINT_TO_POINTER(idle->thread));
	}
	g_hash_table_insert(caches->by_thread, GUINT_TO_POINTER(thread), core);
	return core;
}

struct cache *
caches_find(
    struct caches *caches, const struct mt_process *process, uint32_t thread)
{
	struct core *core;

	if (process != caches->process)
		begin_process(caches, process);
	core = caches->by_use.head != NULL ? caches->by_use.head->data : NULL;
	if (core != NULL && core->thread == thread)
		return &core->cache;
	if ((core = core_of(caches, thread)) == NULL)
		core = add_core(caches, thread);
	else
		g_queue_unlink(&caches->by_use, &core->link);
	g_queue_push_head_link(&caches->by_use, &core->link);
	return &core->cache;
}

/* Takes a line of the directory out of a core's own levels. */
static void
invalidate(const struct caches *caches, struct core *core, uint64_t line)
{
	for (int n = CACHE_L1; n < CACHE_LLC; n++) {
		struct level *level = &core->cache.levels[n];
		uint64_t count = UINT64_C(1)
		    << (caches->directory_shift - level->shift);

		for (uint64_t i = 0; i < count; i++) {
			uint64_t address = (line * count + i) << level->shift;

			if (level_remove(level, address) &&
			    core->causes[n] != NULL)
				causes_invalidate(core->causes[n], address);
		}
	}
}

static void
keep_coherent(struct caches *caches, const struct core *core, uint64_t address,
    bool is_store)
{
	uint64_t line = address >> caches->directory_shift;
	struct holders *holders = shadow_at(caches->directory, line);
	bool changes_hands =
	    holders->thread != 0 && holders->thread != core->thread;
	struct core *other;

	if (is_store && holders->are_several) {
		for (GList *link = caches->by_use.head; link != NULL;
		    link = link->next)
			if (link->data != core)
				invalidate(caches, link->data, line);
	} else if (is_store && changes_hands &&
	    (other = core_of(caches, holders->thread)) != NULL) {
		invalidate(caches, other, line);
	}
	*holders = (struct holders){
	    core->thread, !is_store && (holders->are_several || changes_hands)};
}

static struct cache_outcome
fetch(struct caches *caches, struct core *core, uint64_t address, bool is_store)
{
	struct cache_outcome outcome = {0};

	if (caches->directory != NULL)
		keep_coherent(caches, core, address, is_store);
	for (; outcome.missed < (uint8_t)CACHE_LEVELS; outcome.missed++) {
		struct causes *causes = core->causes[outcome.missed];

		if (causes != NULL)
			outcome.causes[outcome.missed] =
			    causes_touch(causes, address);
		if (level_touch(&core->cache.levels[outcome.missed], address))
			break;
	}
	return outcome;
}

struct cache_outcome
caches_touch(struct caches *caches, struct cache *cache,
    const struct mt_event *event, uint64_t address)
{
	struct core *core = (struct core *)cache;
	struct cache_outcome outcome =
	    fetch(caches, core, address, event->kind == MT_STORE);
	uint64_t ahead;

	outcome.missed_tlb =
	    core->tlb.touch != NULL && !level_touch(&core->tlb, address);
	if (core->prefetcher != NULL && event->kind != MT_PREFETCH &&
	    prefetcher_predict(core->prefetcher, event->site, address,
		cache->levels[CACHE_L1].shift, &ahead))
		fetch(caches, core, ahead, false);
	return outcome;
}
