#include "analysis/cache/hierarchy.h"

#include <glib.h>

#define HOST_CACHES "/sys/devices/system/cpu/cpu0/cache"

/* A trace does not say when a thread ends, so the longest idle is dropped. */
#define MAX_CORES 1024

/* Two levels that a thread has to itself. */
struct core {
	struct cache cache;
	uint32_t thread;
	GList link; /* In `by_use`. */
};

struct caches {
	struct cache_geometry geometry[CACHE_LEVELS];
	const struct mt_process *process;
	GHashTable *by_thread; /* Owns the cores. */
	GQueue by_use;	       /* Most recent first. */
	struct level shared;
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

	level_clear(&core->cache.levels[CACHE_L1]);
	level_clear(&core->cache.levels[CACHE_L2]);
	g_free(core);
}

struct caches *
caches_new(const struct cache_geometry geometry[CACHE_LEVELS])
{
	struct caches *caches = g_new0(struct caches, 1);

	for (int n = 0; n < CACHE_LEVELS; n++)
		caches->geometry[n] = geometry[n];
	caches->by_thread = g_hash_table_new_full(NULL, NULL, NULL, core_free);
	return caches;
}

void
caches_free(struct caches *caches)
{
	g_hash_table_unref(caches->by_thread);
	level_clear(&caches->shared);
	g_free(caches);
}

static void
begin_process(struct caches *caches, const struct mt_process *process)
{
	caches->process = process;
	g_hash_table_remove_all(caches->by_thread);
	g_queue_init(&caches->by_use);
	level_clear(&caches->shared);
	caches->shared = level_new(&caches->geometry[CACHE_LLC]);
}

static struct core *
add_core(struct caches *caches, uint32_t thread)
{
	struct core *core = g_new(struct core, 1);

	if (caches->by_use.length == MAX_CORES) {
		struct core *idle =
		    g_queue_pop_tail_link(&caches->by_use)->data;

		g_hash_table_remove(
		    caches->by_thread, GUINT_TO_POINTER(idle->thread));
	}
	*core = (struct core){
	    .cache = {{level_new(&caches->geometry[CACHE_L1]),
		level_new(&caches->geometry[CACHE_L2]), caches->shared}},
	    .thread = thread,
	    .link.data = core,
	};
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
	core = g_queue_peek_head(&caches->by_use);
	if (core != NULL && core->thread == thread)
		return &core->cache;
	core = g_hash_table_lookup(caches->by_thread, GUINT_TO_POINTER(thread));
	if (core == NULL)
		core = add_core(caches, thread);
	else
		g_queue_unlink(&caches->by_use, &core->link);
	g_queue_push_head_link(&caches->by_use, &core->link);
	return &core->cache;
}
