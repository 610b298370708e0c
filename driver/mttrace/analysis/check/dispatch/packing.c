#include "analysis/check/dispatch/packing.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/event_bits.h"
#include "format/batch_ids.h"

/* Only a batch that has many values needs more than this in one piece. */
#define BLOCK_BYTES ((size_t)128 << 10)

#define RECENT_GRANULES 4096

void
packer_memory_init(struct packer_memory *memory)
{
	g_mutex_init(&memory->lock);
	memory->blocks = record_pool_make(BLOCK_BYTES);
}

void
packer_memory_clear(struct packer_memory *memory)
{
	g_mutex_clear(&memory->lock);
	record_pool_clear(&memory->blocks);
}

struct packer *
packer_new(struct packer_memory *memory, unsigned kinds)
{
	struct packer *packer = g_new(struct packer, 1);

	*packer = (struct packer){.end = &packer->first,
	    .kinds = kinds,
	    .memory = memory,
	    .blocks = g_ptr_array_new(),
	    .oversized = g_ptr_array_new_with_free_func(g_free)};
	return packer;
}

void
packer_free(struct packer *packer)
{
	packer_empty(packer);
	g_ptr_array_unref(packer->blocks);
	g_ptr_array_unref(packer->oversized);
	g_free(packer);
}

void
packer_empty(struct packer *packer)
{
	g_mutex_lock(&packer->memory->lock);
	for (unsigned i = packer->blocks->len; i-- > 0;)
		record_pool_return(
		    &packer->memory->blocks, packer->blocks->pdata[i]);
	g_mutex_unlock(&packer->memory->lock);
	g_ptr_array_set_size(packer->blocks, 0);
	g_ptr_array_set_size(packer->oversized, 0);
	packer->first = NULL;
	packer->end = &packer->first;
	packer->room = 0;
}

static void *
allocate(struct packer *packer, size_t size)
{
	size = roundup(size, sizeof(struct step));
	if (size > BLOCK_BYTES) {
		g_ptr_array_add(packer->oversized, g_malloc(size));
		return packer->oversized->pdata[packer->oversized->len - 1];
	}
	if (size > packer->room) {
		g_mutex_lock(&packer->memory->lock);
		packer->next = record_pool_take(&packer->memory->blocks);
		g_mutex_unlock(&packer->memory->lock);
		g_ptr_array_add(packer->blocks, packer->next);
		packer->room = BLOCK_BYTES;
	}
	packer->next += size;
	packer->room -= size;
	return packer->next - size;
}

/* Shortens the latest allocation. */
static void
give_back(struct packer *packer, size_t size)
{
	packer->next -= size;
	packer->room += size;
}

/* The last three members of a step, as they lie in memory. */
#define STEP_TAIL(kind, flags, size) \
	((kind) | (flags) << 8 | (uint64_t)(size) << 16)

/*
 * With any of these, an access needs more than its step. The top of a size is
 * lost, but an access of 2^48 bytes faults, and so has flags.
 */
#define ODD_TAIL (~STEP_TAIL(UINT8_MAX, 0, INT8_MAX))

/* A span's arrays, while they are being filled. */
struct packing {
	const struct mt_event *events;
	size_t offset; /* Of those, in their batch. */
	struct step *steps;
	uint16_t *indexes;
	uint32_t whole[MAX_PACKED_EVENTS]; /* Indexes into the batch. */
	size_t step_count, whole_count;
};

/*
 * Makes steps for the `chosen` of a word of events from `first`. Returns the
 * bits of those that would be odd as accesses. No branch depends on what an
 * event is, since none could be predicted.
 */
static inline uint64_t
add_steps(struct packing *packing, size_t first, uint64_t chosen)
{
	struct step *restrict step = &packing->steps[packing->step_count];
	uint16_t *restrict index = &packing->indexes[packing->step_count];
	const struct mt_event *events = packing->events;
	uint64_t odd = 0;

	for (; chosen != 0; chosen &= chosen - 1, step++, index++) {
		size_t n = first + __builtin_ctzll(chosen);
		const struct mt_event *event = &events[n];
		uint64_t tail =
		    STEP_TAIL(event->kind, event->flags, event->size);
		uint32_t bytes = GUINT32_TO_LE(tail);

		step->address = event->address;
		step->site = event->site;
		memcpy(&step->kind, &bytes, sizeof(bytes));
		*index = n;
		odd |= (uint64_t)((tail & ODD_TAIL) != 0) << n % WORD_EVENTS;
	}
	packing->step_count = step - packing->steps;
	return odd;
}

static inline void
add_events(
    struct packing *packing, size_t first, uint64_t chosen, uint64_t accesses)
{
	struct step *steps = &packing->steps[packing->step_count];
	uint64_t odd = add_steps(packing, first, chosen) & accesses;
	size_t count = packing->whole_count;

	for (uint64_t bits = odd; bits != 0; bits &= bits - 1)
		steps[__builtin_popcountll(chosen & ~bits & (bits - 1))].kind =
		    STEP_WHOLE_ACCESS;
	for (uint64_t bits = odd | (chosen & ~accesses); bits != 0;
	    bits &= bits - 1)
		packing->whole[count++] =
		    packing->offset + first + __builtin_ctzll(bits);
	packing->whole_count = count;
}

static void
make_steps(
    struct packing *packing, const struct span *span, bool wants_accesses)
{
	for (size_t first = 0; first < span->count; first += WORD_EVENTS) {
		uint64_t accesses = event_bits(span, first, MT_WANT_ACCESSES);
		uint64_t chosen = ~event_bits(
		    span, first, EDGE_KINDS | MT_WANT(MT_KIND_COUNT));

		add_events(packing, first,
		    wants_accesses ? chosen : chosen & ~accesses, accesses);
	}
	packing->steps[packing->step_count] = (struct step){.kind = STEP_END};
	packing->indexes[packing->step_count] = span->count;
}

static const uint32_t *
keep_sites(struct packer *packer, const struct span *span)
{
	const struct mt_event *events = span->events;
	const size_t count = span->count;
	uint32_t *sites = allocate(packer, count * sizeof(*sites));

#pragma clang loop unroll_count(8) vectorize(disable)
	for (size_t n = 0; n < count; n++)
		sites[n] = events[n].site;
	return sites;
}

/* Only a guess at what the cache holds, so each thread may have its own. */
static void
mark_cold(struct packed_span *span)
{
	static _Thread_local uint16_t recent_tags[RECENT_GRANULES];
	const struct step *steps = span->steps;

	for (size_t first = 0; first < span->step_count; first += 64) {
		uint64_t bits = 0;

#pragma clang loop unroll_count(4)
		for (size_t n = MIN(first + 64, span->step_count);
		    n-- > first;) {
			uint64_t granule = steps[n].address >> GRANULE_SHIFT;
			uint16_t *recent =
			    &recent_tags[granule % RECENT_GRANULES];
			uint16_t tag = granule / RECENT_GRANULES;

			bits = 2 * bits + (*recent != tag);
			*recent = tag;
		}
		span->cold[first / 64] = bits;
	}
}

static const uint64_t *
keep_ids(struct packer *packer, const struct span *span)
{
	size_t size = span->count * sizeof(uint64_t);

	if (!(packer->kinds & MT_WANT_IDS))
		return NULL;
	return memcpy(allocate(packer, size),
	    mt_batch_ids(span->batch) + (span->events - span->batch->events),
	    size);
}

static void
keep_whole(struct packer *packer, const struct packing *packing,
    struct packed_span *packed)
{
	struct span *whole = &packed->whole;

	whole->count = packing->whole_count;
	packed->whole_size = mt_copy_size(whole->batch, whole->count);
	whole->batch = mt_copy_batch(allocate(packer, packed->whole_size),
	    whole->batch, packing->whole, whole->count);
	whole->events = whole->batch->events;
	whole->kinds = NULL;
}

static void
pack(struct packer *packer, const struct span *span)
{
	struct packed_span *packed = allocate(packer, sizeof(*packed));
	struct packing packing;

	packing.events = span->events;
	packing.offset = span->events - span->batch->events;
	packing.step_count = packing.whole_count = 0;
	packing.indexes =
	    allocate(packer, (span->count + 1) * sizeof(uint16_t));
	packing.steps =
	    allocate(packer, (span->count + 1) * sizeof(struct step));
	make_steps(&packing, span, packer->kinds & MT_WANT_ACCESSES);
	give_back(
	    packer, (span->count - packing.step_count) * sizeof(struct step));
	*packed = (struct packed_span){.whole = *span,
	    .start = mt_moment_of(span->batch, span->events),
	    .steps = packing.steps,
	    .step_count = packing.step_count,
	    .indexes = packing.indexes};
	packed->sites = keep_sites(packer, span);
	packed->ids = keep_ids(packer, span);
	keep_whole(packer, &packing, packed);
	/* With no word histories, the misses cost less than this would. */
	if (span->batch->process->threads > 1)
		mark_cold(packed);
	*packer->end = packed;
	packer->end = &packed->next;
}

void
packer_add(struct packer *packer, const struct span *span)
{
	struct span piece = *span;

	for (size_t done = 0; done < span->count; done += piece.count) {
		piece.events = span->events + done;
		piece.kinds = span->kinds + done;
		piece.count = MIN(span->count - done, MAX_PACKED_EVENTS);
		pack(packer, &piece);
	}
}
