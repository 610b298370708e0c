/* The program's blocks, live and freed, and the states of their bytes. */
#ifndef ANALYSIS_CHECK_HEAP_H
#define ANALYSIS_CHECK_HEAP_H

#include "analysis/check/checker.h"

/* From this size on, malloc() may return a freed block to the kernel. */
#define LARGE_BLOCK (UINT64_C(128) << 10)

/* It is kept after its free, until another block starts at its address. */
struct block {
	uint64_t base, size;
	const struct object *object;
	uint64_t serial; /* In the object map. */
	enum mt_family family;
	bool is_freed, was_moved, was_freed_unordered;
	bool is_inherited; /* From a parent, whose duty it is to free it. */
	bool passes;	   /* Its allocation passed the filters. */
	struct event_ref allocation, release;
	/* The checker's counts at the later of those two. */
	uint64_t untraced_calls, opaque_calls;
	struct finding *spill; /* An overrun of its end, or NULL. */
	uint64_t spill_end;    /* Of the stores past its end. */
};

struct heap {
	/* Of struct block, by base. A pool's blocks are inside other memory. */
	GHashTable *blocks, *pool_blocks;
	struct record_pool records;
	bool is_complete; /* Every block of the process has been seen. */
	bool is_packed;	  /* Its allocator puts no headers between blocks. */
	uint64_t top;	  /* The highest end of a block in the data segment. */
	/* A block that realloc() has freed, and the stream that awaits it. */
	struct block *resized;
	struct stream_checks *resizer;
	struct snapshot unknown_free; /* The latest of an address never seen. */
};

struct heap *heap_new(bool is_complete);
void heap_free(struct heap *);

void heap_allocate(struct checker *, const struct mt_event *);
void heap_release(struct checker *, const struct mt_event *, bool is_sound);

/* Gives a forked child the blocks that the object map says it has inherited. */
void heap_inherit(struct checker *, bool is_packed);

/* Applies an MT_REGION. */
void heap_note_region(struct checker *, const struct mt_event *);

/* Frees `resized`, when the next event is not its allocation. */
void heap_end_resize(struct checker *);

/* The innermost block, live or freed, that last had the byte at an address. */
struct block *heap_block_of(struct checker *, uint64_t address);

/* The same for a freed block of any family, by a slow search. */
struct block *heap_search_freed(const struct heap *, uint64_t address);

/* Adds a block's allocation, and its free if it has had one. */
void finding_relate_block(
    struct checker *, struct finding *, const struct block *);

static inline GHashTable *
heap_table(const struct heap *heap, bool is_pool)
{
	return is_pool ? heap->pool_blocks : heap->blocks;
}

#endif
