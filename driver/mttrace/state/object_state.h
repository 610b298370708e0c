/*
 * The private state of the object map. object_map.c and block_events.c change
 * it, and object_lookup.c reads it.
 */
#ifndef STATE_OBJECT_STATE_H
#define STATE_OBJECT_STATE_H

#include "state/blocks.h"
#include "state/locals.h"
#include "state/object_names.h"

/* What the map keeps for each stream. */
struct stream_objects {
	struct locals locals;
	struct mapped next_mapping;
};

/* What it keeps for each frame. */
struct frame_objects {
	/* The blocks between these go with it: its allocas, and its pools'. */
	uint64_t low, high;
};

struct object_map {
	const struct mt_program *program;
	struct origins *origins;
	struct call_paths *paths;
	struct blocks *blocks;
	struct lookup *lookup;
	GHashTable *regions; /* Maps a site to its struct mt_variable. */
	struct frame_layout **layouts; /* By the site of a function's entry. */
	uint32_t *allocators; /* By site: a hash of a pool's name, or 0. */
	size_t frame_offset;
	struct range *newest;

	/* Of the process that is being read. */
	const struct mt_process *process;
	struct ranges *globals;
	size_t global_count;
	struct range arguments; /* And the environment. */
	GHashTable *by_stream;
	GPtrArray *waiting; /* The locals of the other streams that have any. */

	/* Of the batch. */
	const struct mt_batch *batch;
	struct stack *stack;
	struct stream_objects *stream;
};

static inline struct frame_objects *
frame_objects(const struct object_map *map, size_t n)
{
	return frame_data(map->stack, n, map->frame_offset);
}

/* Passes over any event that is not about a block or a region. */
void block_event_apply(struct object_map *, const struct mt_event *);

struct lookup *lookup_new(const struct mt_program *);
void lookup_free(struct lookup *);

/* Forgets the ranges that it has found, when they are about to be freed. */
void lookup_forget(struct lookup *);

/* Forgets where frames are kept, when they are about to be moved. */
void lookup_forget_frames(struct lookup *);

#endif
