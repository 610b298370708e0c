/*
 * Finds the loads that read what the same thread stored in an earlier turn of a
 * running loop. Shadow memory holds the time and site of each byte's last
 * store.
 */
#ifndef LOOPS_DEPENDENCES_H
#define LOOPS_DEPENDENCES_H

#include "analysis/loops/nests.h"
#include "state/maps/keyed_records.h"
#include "state/state.h"

/* All that one store passed to one load, between the turns of one loop. */
struct dependence {
	struct record_key key;
	const struct loop *loop;
	const struct mt_site *store, *load;
	const struct object_field *data; /* What it passed through first. */
	uint64_t count;
	uint64_t nearest, farthest; /* Distances, in turns. */
	bool is_exact;		    /* If not, some were farther still. */
};

struct dependences *dependences_new(const struct mt_program *);
void dependences_free(struct dependences *);

/* `time` is that of struct nests. */
void dependences_store(struct dependences *, const struct nest *,
    const struct state *, const struct mt_event *, uint64_t time);
void dependences_load(struct dependences *, const struct nest *, struct state *,
    const struct mt_event *);
void dependences_allocate(
    struct dependences *, const struct mt_event *, uint64_t time);
void dependences_free_block(struct dependences *, const struct mt_event *);

/* Forgets all stores, for the start of another process. */
void dependences_forget(struct dependences *);

/* Lists them, less those of induction variables. Free only the array. */
GPtrArray *dependences_list(struct dependences *);

#endif
