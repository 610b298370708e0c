#include "debug/timeline/summary_store.h"

#include <sys/mman.h>
#include <unistd.h>

#define MEMORY_MAX ((size_t)192 << 20)
#define PART_SIZE ((size_t)256 << 20)

struct summary_store {
	GMutex lock;
	GPtrArray *blocks; /* Of the summaries that are in memory. */
	size_t memory;
	int fd;		  /* -1 until the file is needed. */
	GPtrArray *parts; /* Each maps PART_SIZE bytes of the file. */
	size_t used;	  /* Of the last part. */
};

static void
unmap_part(void *part)
{
	munmap(part, PART_SIZE);
}

struct summary_store *
summary_store_new(void)
{
	struct summary_store *store = g_new0(struct summary_store, 1);

	store->blocks = g_ptr_array_new_with_free_func(g_free);
	store->fd = -1;
	store->parts = g_ptr_array_new_with_free_func(unmap_part);
	return store;
}

void
summary_store_free(struct summary_store *store)
{
	g_ptr_array_unref(store->parts);
	g_ptr_array_unref(store->blocks);
	if (store->fd != -1)
		close(store->fd);
	g_free(store);
}

/* Returns the copy in the file, or NULL if that cannot be written. */
static const void *
spill_block(struct summary_store *store, const void *block, size_t size)
{
	g_autofree char *path = NULL;

	if (store->fd == -1 &&
	    (store->fd = g_file_open_tmp("mttrace-XXXXXX", &path, NULL)) != -1)
		unlink(path);
	if (store->fd == -1 || size > PART_SIZE)
		return NULL;
	if (store->parts->len == 0 || store->used + size > PART_SIZE) {
		void *part = mmap(NULL, PART_SIZE, PROT_READ, MAP_SHARED,
		    store->fd, (off_t)(store->parts->len * PART_SIZE));

		if (part == MAP_FAILED)
			return NULL;
		madvise(part, PART_SIZE, MADV_RANDOM);
		g_ptr_array_add(store->parts, part);
		store->used = 0;
	}
	size_t last = store->parts->len - 1, start = store->used;

	if (pwrite(store->fd, block, size, (off_t)(last * PART_SIZE + start)) !=
	    (ssize_t)size)
		return NULL;
	store->used += (size + 7) / 8 * 8;
	return (char *)store->parts->pdata[last] + start;
}

void
summary_store_add(struct summary_store *store, struct summary *summary)
{
	void *block = (void *)summary->runs;
	const void *copy = NULL;

	g_mutex_lock(&store->lock);
	if (store->memory > MEMORY_MAX)
		copy = spill_block(store, block, summary->size);
	if (copy != NULL) {
		summary_move(summary, copy);
		g_free(block);
	} else {
		store->memory += summary->size;
		g_ptr_array_add(store->blocks, block);
	}
	g_mutex_unlock(&store->lock);
}
