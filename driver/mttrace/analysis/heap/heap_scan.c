/*
 * Accesses are gathered by line in a small table. A line moves to the list when
 * another takes its place, and all do at each allocation or free.
 */
#include "analysis/heap/heap_scan.h"

#include "analysis/heap/usage.h"
#include "libc_table.h"
#include "state/extent.h"

enum { OPEN_LINES = 1 << 11 };

/* No address has this line number. */
#define NO_LINE UINT64_MAX

/* The scan looks at these, and passes over other kinds without a branch. */
#define NOTED_KINDS                                                  \
	(MT_WANT(MT_ALLOC) | MT_WANT(MT_FREE) | MT_WANT(MT_REGION) | \
	    MT_WANT(MT_EXTERNAL) | MT_WANT(MT_GAP))

struct use {
	enum {
		USE_LINE,
		USE_READ_RANGE,
		USE_WRITTEN_RANGE,
		USE_BLOCK_EVENT
	} kind;
	uint64_t place; /* A line's number, or a range's address. */
	uint64_t
	    bits[2]; /* By MT_LOAD and MT_STORE. A range has its size first. */
};

enum callee { CALLEE_NEW, CALLEE_DESCRIBED, CALLEE_OPAQUE };

struct heap_scan {
	struct use open[OPEN_LINES];
	uint16_t occupied[OPEN_LINES]; /* Indexes of `open`. */
	size_t occupied_count;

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

	for (size_t n = 0; n < OPEN_LINES; n++)
		scan->open[n].place = NO_LINE;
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

static void
close_lines(struct heap_scan *scan)
{
	for (size_t n = 0; n < scan->occupied_count; n++) {
		struct use *line = &scan->open[scan->occupied[n]];

		list_use(scan, *line);
		line->place = NO_LINE;
	}
	scan->occupied_count = 0;
}

static void
add_to_line(
    struct heap_scan *scan, uint64_t address, uint64_t size, enum mt_kind kind)
{
	uint64_t number = address >> USAGE_SHIFT;
	struct use *line = &scan->open[number % OPEN_LINES];

	if (line->place != number) {
		if (line->place == NO_LINE)
			scan->occupied[scan->occupied_count++] =
			    number % OPEN_LINES;
		else
			list_use(scan, *line);
		*line = (struct use){USE_LINE, .place = number};
	}
	line->bits[kind] |= usage_bits(address, size);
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
		close_lines(scan);
		list_use(scan, (struct use){.kind = USE_BLOCK_EVENT});
		return true;
	case MT_GAP:
		return true;
	case MT_EXTERNAL:
		return is_opaque_call(scan, event->site);
	default:
		return scan->program->sites[event->site]->family == MT_HANDED;
	}
}

void
heap_scan(void *part, const struct span *span, uint64_t *picks)
{
	struct heap_scan *scan = part;
	const struct mt_event *events = span->events;

	for (size_t i = 0, count = span->count; i < count; i++) {
		uint64_t address = events[i].address, size = events[i].size;
		uint64_t number = address >> USAGE_SHIFT;
		unsigned kind = events[i].kind;
		struct use *line = &scan->open[number % OPEN_LINES];
		uint64_t counts = -(uint64_t)(kind <= MT_STORE);
		uint64_t is_odd = (line->place ^ number) |
		    (size - 1 >= USAGE_LINE - address % USAGE_LINE);

		if (G_LIKELY(
			((is_odd & counts) | (NOTED_KINDS >> kind & 1)) == 0))
			line->bits[kind & MT_STORE] |=
			    usage_bits(address, size) & counts;
		else if (add_event(scan, &events[i]))
			pick_event(picks, i);
	}
}

void
heap_scan_mark(struct heap_scan *scan, struct shadow_memory *usage, size_t n)
{
	close_lines(scan);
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
