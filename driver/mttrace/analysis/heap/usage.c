#include "analysis/heap/usage.h"

enum { PAGE_SHIFT = 8, PAGE_BYTES = USAGE_LINE << PAGE_SHIFT };

/* A larger block is mostly untouched, so the pages that exist are searched. */
#define WALKED_BYTES_MAX (UINT64_C(1) << 32)

/* Each has a mask for reads, and then one for writes. */
struct line {
	uint64_t now[2];
	uint64_t before[2]; /* The block that holds the byte was carved. */
};

struct visit {
	uint64_t low, high;
	bool is_carved;
	void (*line)(struct visit *, struct line *, uint64_t bits);
	uint64_t touched, unread;
};

struct shadow_memory *
usage_new(void)
{
	return shadow_new(sizeof(struct line), PAGE_SHIFT);
}

void
usage_mark(
    struct shadow_memory *usage, uint64_t address, uint64_t size, bool is_write)
{
	for (uint64_t part; size != 0; address += part, size -= part) {
		struct line *line = shadow_at(usage, address >> USAGE_SHIFT);

		part = MIN(size, USAGE_LINE - address % USAGE_LINE);
		line->now[is_write] |= usage_bits(address, part);
	}
}

void
usage_mark_line(
    struct shadow_memory *usage, uint64_t number, const uint64_t bits[2])
{
	struct line *line = shadow_at(usage, number);

	line->now[0] |= bits[0];
	line->now[1] |= bits[1];
}

static void
visit_page(struct visit *visit, struct shadow_page page)
{
	uint64_t start = page.number * PAGE_BYTES;
	uint64_t last = MIN(visit->high - 1, start + (PAGE_BYTES - 1));
	struct line *lines = (struct line *)page.records;

	for (uint64_t at = MAX(visit->low, start), part;
	    lines != NULL && at <= last; at += part) {
		part = MIN(last - at + 1, USAGE_LINE - at % USAGE_LINE);
		visit->line(visit, &lines[(at - start) >> USAGE_SHIFT],
		    usage_bits(at, part));
	}
}

/* Visits only the lines that exist, so untouched memory costs none here. */
static void
visit_lines(struct shadow_memory *usage, struct visit *visit)
{
	uint64_t first = visit->low / PAGE_BYTES;
	uint64_t last = (visit->high - 1) / PAGE_BYTES;

	if (visit->high <= visit->low)
		return;
	if (visit->high - visit->low <= WALKED_BYTES_MAX) {
		for (uint64_t n = first; n <= last; n++)
			visit_page(visit, shadow_peek_page(usage, n));
		return;
	}
	for (unsigned n = 0; n < usage->pages->len; n++) {
		struct shadow_page page =
		    g_array_index(usage->pages, struct shadow_page, n);

		if (page.number >= first && page.number <= last)
			visit_page(visit, page);
	}
}

static void
reset_line(struct visit *visit, struct line *line, uint64_t bits)
{
	for (int way = 0; way < 2; way++) {
		if (visit->is_carved)
			line->before[way] |= line->now[way] & bits;
		else
			line->before[way] &= ~bits;
		line->now[way] &= ~bits;
	}
}

void
usage_reset(struct shadow_memory *usage, uint64_t address, uint64_t size,
    bool is_carved)
{
	visit_lines(usage,
	    &(struct visit){
		address, address + size, is_carved, .line = reset_line});
}

static void
count_line(struct visit *visit, struct line *line, uint64_t bits)
{
	uint64_t read = line->now[0] | (visit->is_carved ? 0 : line->before[0]);
	uint64_t written =
	    line->now[1] | (visit->is_carved ? 0 : line->before[1]);

	visit->touched += __builtin_popcountll((read | written) & bits);
	visit->unread += __builtin_popcountll(written & ~read & bits);
}

struct waste
usage_waste(struct shadow_memory *usage, uint64_t address, uint64_t size,
    bool is_carved)
{
	struct visit visit = {
	    address, address + size, is_carved, .line = count_line};

	visit_lines(usage, &visit);
	return (struct waste){size - visit.touched, visit.unread};
}
