/* The first step of a pass: from batches to pieces. */
#include <string.h>
#include <sys/param.h>

#include "analysis/event_bits.h"
#include "analysis/pass.h"

/*
 * A piece is full at this size. It has as much again to spare, since how much
 * of a span is kept is not known until it has been scanned.
 */
#define PIECE_BYTES ((size_t)256 << 10)

struct scanner *
scanner_new(const struct pass *pass)
{
	struct scanner *scanner = g_new(struct scanner, 1);

	*scanner = (struct scanner){.parts = g_new0(void *, pass->count),
	    .kinds = g_array_new(false, false, sizeof(uint8_t)),
	    .picks = g_array_new(false, false, sizeof(uint64_t)),
	    .picked_by = g_array_new(false, false, sizeof(pickers)),
	    .indexes = g_array_new(false, false, sizeof(uint32_t))};
	for (size_t n = 0; n < pass->count; n++) {
		const struct analysis *analysis = pass->members[n].analysis;

		if (pass->members[n].bit != 0)
			scanner->parts[n] =
			    analysis->methods->new_part(analysis);
	}
	return scanner;
}

void
scanner_merge(struct pass *pass, struct scanner *scanner)
{
	for (size_t n = 0; scanner->events != 0 && n < pass->count; n++) {
		struct analysis *analysis = pass->members[n].analysis;

		if (analysis->methods->merge != NULL)
			analysis->methods->merge(analysis, scanner->parts[n]);
	}
	scanner->events = 0;
}

void
scanner_end(struct pass *pass, struct scanner *scanner)
{
	for (size_t n = 0; n < pass->count; n++) {
		struct analysis *analysis = pass->members[n].analysis;

		if (analysis->methods->end_part != NULL)
			analysis->methods->end_part(
			    analysis, scanner->parts[n]);
	}
	g_free(scanner->parts);
	g_array_unref(scanner->kinds);
	g_array_unref(scanner->picks);
	g_array_unref(scanner->picked_by);
	g_array_unref(scanner->indexes);
	g_free(scanner);
}

struct piece *
piece_new(void)
{
	struct piece *piece = g_new(struct piece, 1);

	*piece = (struct piece){
	    .spans = g_array_new(false, false, sizeof(struct kept_span)),
	    .memory = g_malloc(2 * PIECE_BYTES),
	    .size = 2 * PIECE_BYTES};
	return piece;
}

void
piece_free(struct piece *piece)
{
	g_array_unref(piece->spans);
	g_free(piece->memory);
	g_free(piece);
}

void
piece_empty(struct piece *piece)
{
	g_array_set_size(piece->spans, 0);
	piece->used = 0;
}

static size_t
pickers_size(size_t count)
{
	return roundup(count * sizeof(pickers), sizeof(uint64_t));
}

static size_t
most_needed(const struct span *span)
{
	return pickers_size(span->count) +
	    mt_copy_size(span->batch, span->count);
}

bool
piece_has_room(const struct piece *piece, const struct span *span)
{
	return piece->used == 0 ||
	    (piece->used < PIECE_BYTES &&
		piece->used + most_needed(span) <= piece->size);
}

/* The last word is filled up with a number that is no kind's. */
static const uint8_t *
list_kinds(struct scanner *scanner, const struct span *span)
{
	const struct mt_event *events = span->events;
	const size_t count = span->count;
	uint8_t *kinds =
	    (uint8_t *)g_array_set_size(scanner->kinds, count + WORD_EVENTS)
		->data;

#pragma clang loop unroll_count(8) vectorize(disable)
	for (size_t n = 0; n < count; n++)
		kinds[n] = events[n].kind;
	memset(&kinds[count], MT_KIND_COUNT, WORD_EVENTS);
	return kinds;
}

/* Returns the picks: `words` of them for each member, and then for all. */
static uint64_t *
run_scans(const struct pass *pass, struct scanner *scanner,
    const struct span *span, size_t words)
{
	uint64_t *picks, *all;

	g_array_set_size(scanner->picks, (pass->count + 1) * words);
	picks = memset(
	    scanner->picks->data, 0, scanner->picks->len * sizeof(*picks));
	all = &picks[pass->count * words];
	for (size_t n = 0; n < pass->count; n++) {
		if (pass->members[n].bit == 0)
			continue;
		pass->members[n].analysis->methods->scan(
		    scanner->parts[n], span, &picks[n * words]);
		for (size_t word = 0; word < words; word++)
			all[word] |= picks[n * words + word];
	}
	return picks;
}

static void
note_pickers(const struct pass *pass, const uint64_t *picks, size_t words,
    pickers *picked_by)
{
	for (size_t n = 0; n < pass->count; n++)
		for (size_t word = 0; word < words; word++)
			for (uint64_t bits = picks[n * words + word]; bits != 0;
			    bits &= bits - 1)
				picked_by[word * WORD_EVENTS +
				    __builtin_ctzll(bits)] |=
				    pass->members[n].bit;
}

/*
 * Lists the events that an analysis or the state needs, and moves `picked_by`
 * to match. A frame in which no other event is needed is left out. There is no
 * branch on an event's kind, since none could be predicted.
 */
static size_t
choose_events(const struct pass *pass, const struct span *span,
    const uint64_t *picked, pickers *restrict picked_by,
    uint32_t *restrict indexes)
{
	const unsigned kinds = pass->unscanned_kinds |
	    (state_kinds(pass->state) & ~pass->optional_kinds);
	const unsigned opening = FRAME_OPENING & ~pass->unscanned_kinds;
	const unsigned closing = FRAME_CLOSING & ~pass->unscanned_kinds;
	size_t count = 0, empty_frames = 0;

	for (size_t first = 0; first < span->count; first += WORD_EVENTS) {
		uint64_t bits = *picked++ | event_bits(span, first, kinds);

		for (; bits != 0; bits &= bits - 1) {
			size_t index = first + __builtin_ctzll(bits);
			unsigned kind = span->kinds[index];
			bool is_unpicked = picked_by[index] == 0;
			bool opens = is_unpicked & opening >> kind;
			bool cancels =
			    is_unpicked & closing >> kind & (empty_frames != 0);

			picked_by[count] = picked_by[index];
			indexes[count] = index;
			count += 1 - 2 * (size_t)cancels;
			empty_frames = (empty_frames + opens - cancels) &
			    -(size_t)(opens | cancels);
		}
	}
	return count;
}

/* What a span leaves to be taken. Its arrays are the scanner's, or NULL. */
struct choice {
	size_t count;
	const uint32_t *indexes; /* In the batch. NULL stands for all. */
	const pickers *picked_by;
};

static struct choice
scan_span(const struct pass *pass, struct scanner *scanner, struct span span)
{
	size_t words = span.count / WORD_EVENTS + 1, count = span.count;
	size_t offset = span.events - span.batch->events;
	bool keeps_all = pass->unscanned_kinds & MT_WANT_ACCESSES &&
	    span.selected && offset == 0;
	const uint64_t *picks;
	pickers *picked_by;
	uint32_t *indexes;

	scanner->events += count;
	if (keeps_all && pass->scanner_count == 0)
		return (struct choice){.count = count};
	span.kinds = list_kinds(scanner, &span);
	picks = run_scans(pass, scanner, &span, words);
	picked_by =
	    (pickers *)g_array_set_size(scanner->picked_by, count + 1)->data;
	note_pickers(pass, picks, words,
	    memset(picked_by, 0, count * sizeof(*picked_by)));
	if (keeps_all)
		return (struct choice){count, NULL, picked_by};
	indexes = (uint32_t *)g_array_set_size(scanner->indexes, count)->data;
	count = choose_events(
	    pass, &span, &picks[pass->count * words], picked_by, indexes);
	for (size_t n = 0; offset != 0 && n < count; n++)
		indexes[n] += offset;
	return (struct choice){count, indexes, picked_by};
}

void
piece_add(struct piece *piece, const struct pass *pass, struct scanner *scanner,
    const struct span *span)
{
	struct choice choice = scanner != NULL ?
	    scan_span(pass, scanner, *span) :
	    (struct choice){.count = span->count};
	struct kept_span kept = {.span = *span};

	/* Even an empty span tells that its process has begun. */
	if (choice.count == 0 && piece->used != 0)
		return;
	if (piece->used == 0 && piece->size < most_needed(span))
		piece->memory =
		    g_realloc(piece->memory, piece->size = most_needed(span));
	if (choice.picked_by != NULL) {
		kept.picked_by = memcpy(piece->memory + piece->used,
		    choice.picked_by, choice.count * sizeof(pickers));
		piece->used += pickers_size(choice.count);
	}
	kept.span.batch = mt_copy_batch(piece->memory + piece->used,
	    span->batch, choice.indexes, choice.count);
	kept.span.events = kept.span.batch->events;
	kept.span.count = choice.count;
	piece->used += mt_copy_size(span->batch, choice.count);
	g_array_append_val(piece->spans, kept);
}
