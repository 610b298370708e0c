#include "debug/timeline/objects.h"

#include "debug/timeline/memory_index.h"

struct known_object {
	uint64_t address;
	struct lifetime lifetime;
};

static void
offer(struct lifetime *best, const struct memory_span *span, uint64_t key,
    uint64_t address)
{
	uint64_t time = key << INDEX_BITS | span->index;

	if (span->kind <= SPAN_KEPT && address - span->address < span->size &&
	    time >= best->start)
		*best = (struct lifetime){
		    span->address, span->size, time, span->kind == SPAN_KEPT};
}

static void
offer_locals(struct lifetime *best, const struct segment *segment,
    const struct activation *frame, uint64_t address)
{
	const struct replay *replay = segment->replay;
	const struct mt_function *function =
	    replay->program->sites[frame->site]->owner;

	for (size_t n = 0; frame->address != 0 && n < function->local_count;
	    n++)
		offer(best,
		    &(struct memory_span){frame->address +
			    replay->layouts[function->index]->offsets[n],
			function->locals[n].size, frame->entry, SPAN_FRESH, 0},
		    segment->key, address);
}

static struct lifetime
find_in_segment(struct segment *segment, uint32_t before, uint64_t address)
{
	struct candidates found = memory_index_find(segment, address, before);
	struct lifetime best = {address, 1, 0, false};

	for (unsigned i = 0; i < segment->spans->len; i++) {
		const struct memory_span *span =
		    &g_array_index(segment->spans, struct memory_span, i);

		if (span->index >= before)
			break;
		offer(&best, span, segment->key, address);
	}
	/* A frame that is too large for the index is a span. */
	const struct step *entry =
	    best.start != 0 ? &segment->steps[best.start & INDEX_MASK] : NULL;

	if (entry != NULL && entry->kind == MT_ENTER)
		offer_locals(&best, segment,
		    segment_frame(segment, entry->frame), address);
	while (found.split-- > found.first) {
		entry = &segment->steps[*found.split];
		if (entry->fact == FACT_FRESH &&
		    address - entry->address < entry->size) {
			offer_locals(&best, segment,
			    segment_frame(segment, entry->frame), address);
			break;
		}
	}
	return best;
}

static struct lifetime
find_in_summaries(struct timeline *timeline, uint64_t key, uint64_t address)
{
	struct lifetime best = {address, 1, 0, false};

	while (best.start == 0 &&
	    timeline_go_back(
		timeline, &key, 0, outline_has_object_event, address, 1)) {
		const struct summary *summary = timeline_summary(timeline, key);
		const struct kept_span *kept = NULL;

		while ((kept = summary_next_span(summary, kept, address, 1)) !=
		    NULL)
			offer(&best, &kept->span, key, address);
	}
	return best;
}

struct lifetime
object_at(struct timeline *timeline, uint64_t time, uint64_t address)
{
	const struct declaration *global =
	    symbols_at(timeline->replay.symbols, address);

	if (global != NULL)
		return (struct lifetime){
		    global->value, MAX(global->size, 1), 0, false};
	g_autoptr(held_segment) segment = timeline_segment(timeline, time);
	struct lifetime found =
	    find_in_segment(segment, time & INDEX_MASK, address);
	GHashTable *objects = memory_index_of(segment)->objects;

	if (found.start != 0)
		return found;
	struct known_object *known = g_hash_table_lookup(objects, &address);

	if (known == NULL) {
		known = g_new(struct known_object, 1);
		*known = (struct known_object){address,
		    find_in_summaries(timeline, segment->key, address)};
		g_hash_table_add(objects, known);
	}
	return known->lifetime;
}
