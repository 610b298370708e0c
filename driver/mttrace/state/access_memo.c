#include "state/access_memo.h"

#include <sys/param.h>

#include "base/fingerprint.h"

void
memos_init(struct access_memos *memos, size_t site_capacity)
{
	memos->memory = g_new0(struct site_memo, site_capacity + 1);
	memos->by_site = (struct site_memo *)roundup(
	    (uintptr_t)memos->memory, sizeof(struct site_memo));
	memos->used_sites = g_array_new(false, false, sizeof(uint32_t));
}

void
memos_clear(struct access_memos *memos)
{
	g_free(memos->memory);
	g_array_unref(memos->used_sites);
}

void
memos_add_hits(struct access_memos *memos)
{
	for (unsigned n = 0; n < memos->used_sites->len; n++)
		site_memo_add_hits(&memos->by_site[g_array_index(
		    memos->used_sites, uint32_t, n)]);
}

void
memos_forget_holders(struct access_memos *memos)
{
	memos_add_hits(memos);
	for (unsigned n = 0; n < memos->used_sites->len; n++)
		memos->by_site[g_array_index(memos->used_sites, uint32_t, n)] =
		    (struct site_memo){0};
	g_array_set_size(memos->used_sites, 0);
}

/* The tag also chooses the place of a site's latest memo for a shape. */
static inline uint64_t
tag_of(const struct holder *holder, const struct mt_event *access)
{
	return holder->shape + access->site * XXH_PRIME64_1;
}

static inline struct shape_memo *
latest_memo(struct access_memos *memos, uint64_t tag)
{
	return &memos->by_shape[tag >> (64 - SHAPE_MEMO_BITS)];
}

/* A site that moves between the fields of a shape finds each one here. */
static inline struct shape_memo *
exact_memo(struct access_memos *memos, uint64_t tag, uint64_t offset,
    const struct mt_event *access)
{
	return latest_memo(
	    memos, tag + (offset + (access->size << 24) + 1) * XXH_PRIME64_2);
}

/* If the memo covers the access, this makes it the site's and returns true. */
static inline __attribute__((always_inline)) bool
adopt(struct access_memos *memos, const struct holder *holder,
    const struct mt_event *access, const struct shape_memo *memo, uint64_t tag)
{
	const struct field *field = &memo->field;
	uint64_t offset = access->address - holder->base, size = access->size;
	uint64_t covered = offset - memo->first, inner = offset - memo->origin;
	struct site_memo *site = &memos->by_site[access->site];
	uint64_t before, after;

	if (field->period != 0)
		inner %= field->period;
	if ((memo->tag != tag) | (covered >= memo->count) |
	    (inner < field->low) | (inner + size > field->high) |
	    ((field->size != 0) & (field->size != size)) |
	    (size > MEMO_SIZE_MAX))
		return false;
	before = MIN(MIN(covered, inner - field->low), INT32_MAX);
	after = MIN(memo->count - covered - 1,
	    MIN(field->high - size - inner, field->period - 1 - inner));
	if (G_UNLIKELY(site->key == NULL))
		g_array_append_val(memos->used_sites, access->site);
	else
		site_memo_add_hits(site);
	*site =
	    (struct site_memo){.manner = manner_of(access, holder->is_on_stack),
		.data = memo->data,
		.shape = holder->shape,
		.offset = offset - before,
		.reach = before + MIN(after, INT32_MAX) + 1};
	site_memo_move(site, holder);
	return true;
}

struct object_field *
memos_look_up_shape(struct access_memos *memos, const struct holder *holder,
    const struct mt_event *access)
{
	uint64_t tag = tag_of(holder, access);
	const struct shape_memo *memo = latest_memo(memos, tag);

	if (adopt(memos, holder, access, memo, tag))
		return memo->data;
	memo = exact_memo(memos, tag, access->address - holder->base, access);
	return adopt(memos, holder, access, memo, tag) ? memo->data : NULL;
}

void
memos_learn(struct access_memos *memos, const struct holder *holder,
    const struct mt_event *access, struct shape_memo memo)
{
	struct shape_memo *latest;

	memo.tag = tag_of(holder, access);
	latest = latest_memo(memos, memo.tag);
	if (latest->tag == memo.tag)
		*exact_memo(memos, memo.tag, access->address - holder->base,
		    access) = memo;
	*latest = memo;
	adopt(memos, holder, access, &memo, memo.tag);
}
