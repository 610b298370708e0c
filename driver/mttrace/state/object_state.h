/* The private state that object_map.c changes and object_lookup.c reads. */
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
	GPtrArray
	    *waiting; /* The other streams' locals, where they have any. */

	/* Of the batch. */
	const struct mt_batch *batch;
	struct stack *stack;
	struct stream_objects *stream;
};

struct lookup *lookup_new(const struct mt_program *);
void lookup_free(struct lookup *);

/* Forgets the ranges that it has found, when they are about to be freed. */
void lookup_forget(struct lookup *);

/* Forgets where frames are kept, when they are about to be moved. */
void lookup_forget_frames(struct lookup *);

#endif
