/*
 * Remembers how accesses were named, so that few need to be worked out.
 *
 * A holder is a frame, a block or a global. Holders of one shape have the same
 * object and fields at each offset. A holder also has a key, which stands for
 * its shape and its address, and changes when either does or when it ends.
 *
 * A site mostly touches the field that it touched last, in the same holder or
 * in one that has taken its place. That is one test of the address and one of
 * the key. Failing that, the holder is found, and mostly has the same shape as
 * the last. If not, a table gives the answer for the site and the shape.
 */
#ifndef STATE_ACCESS_MEMO_H
#define STATE_ACCESS_MEMO_H

#include <glib.h>

#include "state/field_names.h"
#include "state/object_map.h"

enum { SHAPE_MEMO_BITS = 13, NEAR_COUNT = 1 << 12 };

struct holder {
	const uint64_t *key;
	uint64_t shape;
	uint64_t base;	/* Offsets are from here. */
	uint64_t limit; /* No offset in it is so great. */
	bool is_on_stack;
};

struct site_memo {
	uint64_t first; /* It covers `count` addresses from here, */
	uint32_t count;
	uint32_t manner;     /* and one size and kind: see manner_of(). */
	const uint64_t *key; /* The holder's, or NULL if it is unused. */
	uint64_t known_key;
	struct object_field *data;
	/* It covers `reach` offsets from `offset` in any holder of `shape`. */
	uint64_t shape, offset;
	uint32_t reach;
	uint32_t hits; /* These are yet to be added to `data`. */
};

struct shape_memo {
	uint64_t tag;	       /* A hash of the site and the shape. */
	uint64_t first, count; /* The offsets in the holder that it covers, */
	uint64_t origin;       /* and that of the variable. */
	struct field field;    /* Its offsets are within the variable. */
	struct object_field *data;
};

/*
 * A range that was found, or zeros. The copy of its place, cut to 32 bits,
 * rules out most addresses without fetching the range.
 */
struct near_range {
	struct range *range;
	uint32_t base, size;
};

struct access_memos {
	struct site_memo *by_site; /* Each has a cache line of the host's. */
	void *memory;
	GArray *used_sites;
	struct shape_memo by_shape[1 << SHAPE_MEMO_BITS];
	struct near_range near[2][NEAR_COUNT]; /* By fine and coarse address. */
};

void memos_init(struct access_memos *, size_t site_capacity);
void memos_clear(struct access_memos *);

/* Forgets the holders, when their memory is about to be moved or freed. */
void memos_forget_holders(struct access_memos *);

/* Adds every site's hits to its object and field. */
void memos_add_hits(struct access_memos *);

/* No memo is for a larger access, so that its manner fits. */
#define MEMO_SIZE_MAX (UINT32_MAX / 4)

static inline uint64_t
manner_of(const struct mt_event *access, bool is_on_stack)
{
	return 4 * access->size + 2 * (access->kind & MT_STORE) + is_on_stack;
}

static inline void
site_memo_add_hits(struct site_memo *memo)
{
	struct traffic_count *count =
	    &memo->data->counted[memo->manner / 2 % 2];

	count->accesses += memo->hits;
	count->bytes += (uint64_t)memo->hits * (memo->manner / 4);
	memo->hits = 0;
}

static inline bool
site_memo_covers(const struct site_memo *memo, const struct mt_event *access,
    bool is_on_stack)
{
	return access->address - memo->first < memo->count &&
	    ((manner_of(access, is_on_stack) ^ memo->manner) |
		(*memo->key ^ memo->known_key)) == 0;
}

static inline void
site_memo_move(struct site_memo *memo, const struct holder *holder)
{
	memo->first = holder->base + memo->offset;
	memo->count = MIN(memo->reach, holder->limit - memo->offset);
	memo->key = holder->key;
	memo->known_key = *holder->key;
}

struct object_field *memos_look_up_shape(
    struct access_memos *, const struct holder *, const struct mt_event *);

/* Returns NULL if the site has not been seen to do this in such a holder. */
static inline struct object_field *
memos_recall_shape(struct access_memos *memos, const struct holder *holder,
    const struct mt_event *access)
{
	struct site_memo *memo = &memos->by_site[access->site];

	if (memo->shape != holder->shape ||
	    access->address - holder->base - memo->offset >= memo->reach ||
	    manner_of(access, holder->is_on_stack) != memo->manner)
		return memos_look_up_shape(memos, holder, access);
	site_memo_move(memo, holder);
	return memo->data;
}

/* Notes what an access was found to touch. It sets the memo's tag. */
void memos_learn(struct access_memos *, const struct holder *,
    const struct mt_event *, struct shape_memo);

static inline struct near_range *
memos_near(struct access_memos *memos, bool is_coarse, uint64_t address)
{
	uint64_t number = address >> (is_coarse ? 9 : 4);

	return &memos->near[is_coarse]
			   [(number ^ number / NEAR_COUNT) % NEAR_COUNT];
}

#endif
