/*
 * Accesses are gathered by line in a small table. A line's bytes move to the
 * list when another line takes its place, and all do at each allocation or
 * free. The lines then stay in the table, since most are soon used again.
 */
#include "analysis/heap/heap_scan.h"

#include "analysis/event_bits.h"
#include "analysis/heap/usage.h"
#include "libc_table.h"
#include "state/extent.h"

enum { OPEN_LINES = 1 << 11 };

/* The scan looks at these, besides accesses. */
#define NOTED_KINDS                                                  \
	(MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE) | MT_WANT(MT_REGION) | \
	    MT_WANT(MT_EXTERNAL) | MT_WANT(MT_GAP) | MT_WANT(MT_BLOCK))

struct use {
	enum {
		USE_LINE,
		USE_READ_RANGE,
		USE_WRITTEN_RANGE,
		USE_BLOCK_EVENT
	} kind;
	uint64_t place;	  /* A line's number, or a range's address. */
	uint64_t bits[2]; /* By MT_LOAD and MT_STORE; or a range's size. */
};

enum callee { CALLEE_NEW, CALLEE_DESCRIBED, CALLEE_OPAQUE };

struct open_line {
	uint64_t number;
	uint64_t bits[2];  /* By MT_LOAD and MT_STORE. */
	uint64_t is_dirty; /* It is among the scan's `dirty`. */
};

struct heap_scan {
	struct open_line open[OPEN_LINES];
	struct open_line *dirty[OPEN_LINES + 1];
	size_t dirty_count;

	struct use *list;
	size_t count, capacity;
	size_t marked, block_events; /* How far heap_scan_mark() has come. */

	const struct mt_program *program;
	uint8_t *callees; /* An enum callee for each site. */
};

struct heap_scan *
heap_scan_new(const struct mt_program *program)
{
	struct heap_scan *scan = g_new0(struct heap_scan, 1);

	scan->program = program;
	scan->callees = g_malloc0(site_capacity(program));
	return scan;
}

void
heap_scan_free(struct heap_scan *scan)
{
	g_free(scan->list);
	g_free(scan->callees);
	g_free(scan);
}

static inline void
list_use(struct heap_scan *scan, struct use use)
{
	if (scan->count == scan->capacity) {
		scan->capacity = MAX(2 * scan->capacity, OPEN_LINES);
		scan->list = g_renew(struct use, scan->list, scan->capacity);
	}
	scan->list[scan->count++] = use;
}

static inline void
list_line(struct heap_scan *scan, struct open_line *line)
{
	list_use(scan,
	    (struct use){USE_LINE, line->number,
		{line->bits[MT_LOAD], line->bits[MT_STORE]}});
	line->bits[MT_LOAD] = line->bits[MT_STORE] = 0;
}

static void
list_dirty_lines(struct heap_scan *scan)
{
	for (size_t n = 0; n < scan->dirty_count; n++) {
		list_line(scan, scan->dirty[n]);
		scan->dirty[n]->is_dirty = false;
	}
	scan->dirty_count = 0;
}

/* Returns the new count of dirty lines. No branch could be predicted here. */
static inline size_t
mark_dirty(struct heap_scan *scan, size_t count, struct open_line *line)
{
	scan->dirty[count] = line;
	count += 1 - line->is_dirty;
	line->is_dirty = true;
	return count;
}

static void
add_to_line(
    struct heap_scan *scan, uint64_t address, uint64_t size, enum mt_kind kind)
{
	uint64_t number = address >> USAGE_SHIFT;
	struct open_line *line = &scan->open[number % OPEN_LINES];

	if (line->number != number && line->is_dirty)
		list_line(scan, line);
	line->number = number;
	line->bits[kind] |= usage_bits(address, size);
	scan->dirty_count = mark_dirty(scan, scan->dirty_count, line);
}

static void
add_access(struct heap_scan *scan, const struct mt_event *access)
{
	uint64_t size = access->size != 0 ? extent_bytes(access) : 0;
	uint64_t address = access->address;

	if (size > 2 * USAGE_LINE) {
		list_use(scan,
		    (struct use){
			USE_READ_RANGE + access->kind, address, {size}});
		return;
	}
	for (uint64_t part; size != 0; address += part, size -= part) {
		part = MIN(size, USAGE_LINE - address % USAGE_LINE);
		add_to_line(scan, address, part, access->kind);
	}
}

/* A call through a pointer is left out, since it is most often of free(). */
static bool
is_opaque_call(struct heap_scan *scan, uint32_t site)
{
	if (scan->callees[site] == CALLEE_NEW) {
		const struct mt_site *call = scan->program->sites[site];
		bool is_opaque = (call->effects & MT_HANDS_POINTERS) &&
		    *call->name != '\0' &&
		    (libc_effects(call->name) & LIBC_OPAQUE);

		scan->callees[site] =
		    is_opaque ? CALLEE_OPAQUE : CALLEE_DESCRIBED;
	}
	return scan->callees[site] == CALLEE_OPAQUE;
}

/* Returns whether the event is to be picked. */
static __attribute__((noinline)) bool
add_event(struct heap_scan *scan, const struct mt_event *event)
{
	switch (event->kind) {
	case MT_LOAD:
	case MT_STORE:
		add_access(scan, event);
		return false;
	case MT_ALLOC:
	case MT_FREE:
		list_dirty_lines(scan);
		list_use(scan, (struct use){.kind = USE_BLOCK_EVENT});
		return true;
	case MT_BLOCK:
	case MT_GAP:
		return true;
	case MT_EXTERNAL:
		return is_opaque_call(scan, event->site);
	default:
		return scan->program->sites[event->site]->family == MT_HANDED;
	}
}

/*
 * Adds a word's events, from the lowest of `bits`, while they are accesses that
 * lie within an open line. Returns the bits of the rest.
 */
static inline uint64_t
add_usual_accesses(
    struct heap_scan *scan, const struct mt_event *events, uint64_t bits)
{
	size_t dirty_count = scan->dirty_count;

	for (; bits != 0; bits &= bits - 1) {
		const struct mt_event *event = &events[__builtin_ctzll(bits)];
		uint64_t address = event->address, size = event->size;
		uint64_t number = address >> USAGE_SHIFT;
		struct open_line *line = &scan->open[number % OPEN_LINES];

		if (G_UNLIKELY(!is_access(event)) ||
		    G_UNLIKELY(line->number != number) ||
		    G_UNLIKELY(size - 1 > ~address % USAGE_LINE))
			break;
		line->bits[event->kind] |= usage_bits(address, size);
		dirty_count = mark_dirty(scan, dirty_count, line);
	}
	scan->dirty_count = dirty_count;
	return bits;
}

void
heap_scan(void *part, const struct span *span, uint64_t *picks)
{
	for (size_t first = 0; first < span->count;
	    first += WORD_EVENTS, picks++) {
		const struct mt_event *events = &span->events[first];
		uint64_t bits =
		    event_bits(span, first, MT_WANT_ACCESSES | NOTED_KINDS);

		for (; (bits = add_usual_accesses(part, events, bits)) != 0;
		    bits &= bits - 1)
			if (add_event(part, &events[__builtin_ctzll(bits)]))
				*picks |= bits & -bits;
	}
}

void
heap_scan_mark(struct heap_scan *scan, struct shadow_memory *usage, size_t n)
{
	list_dirty_lines(scan);
	while (scan->block_events < n && scan->marked < scan->count) {
		const struct use *use = &scan->list[scan->marked++];

		if (use->kind == USE_LINE)
			usage_mark_line(usage, use->place, use->bits);
		else if (use->kind == USE_BLOCK_EVENT)
			scan->block_events++;
		else
			usage_mark(usage, use->place, use->bits[0],
			    use->kind == USE_WRITTEN_RANGE);
	}
}

void
heap_scan_finish(struct heap_scan *scan, struct shadow_memory *usage)
{
	heap_scan_mark(scan, usage, SIZE_MAX);
	scan->count = scan->marked = scan->block_events = 0;
}
