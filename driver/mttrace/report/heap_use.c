/* Cards for who holds the heap, and who wastes it. */
#include <stddef.h>

#include "base/text.h"
#include "report/findings.h"

/* Less than these is not worth a card. */
#define LEAST_PEAK (64 << 10)
#define LEAST_TEMPORARIES 10000
#define LEAST_UNTOUCHED (1 << 20)
#define LEAST_WASTED_SHARE 0.25
#define LEAST_LINKED_SHARE 0.05

/* `figure` is the offset of one of a row's numbers. */
static uint64_t
figure_of(const struct heap_row *row, size_t figure)
{
	return *(const uint64_t *)((const char *)row + figure);
}

static int
larger_first(const void *first, const void *second, void *figure)
{
	uint64_t a = figure_of(first, GPOINTER_TO_SIZE(figure)),
		 b = figure_of(second, GPOINTER_TO_SIZE(figure));

	return (a < b) - (a > b);
}

/* Links to the call stacks that have most of a figure, and lists them. */
static void
link_largest(struct card *card, GArray *rows, size_t figure, uint64_t total)
{
	g_array_sort_with_data(rows, larger_first, GSIZE_TO_POINTER(figure));
	for (unsigned i = 0; i < MIN(rows->len, MAX_LINKS); i++) {
		const struct heap_row *row =
		    &g_array_index(rows, struct heap_row, i);
		double share = (double)figure_of(row, figure) / (double)total;
		g_autofree char *label =
		    g_strdup_printf("%.0f%% allocated at", 100 * share);

		if (i != 0 && share < LEAST_LINKED_SHARE)
			break;
		card_link(card, label, row->object->position);
		g_string_append_printf(card->detail, "%3.0f%%  ", 100 * share);
		text_plain(card->detail, row->object->label);
		g_string_append_c(card->detail, '\n');
	}
}

static void
add_peak(struct cards *cards, GArray *rows, const struct heap_row *sum)
{
	struct card *card = cards_add(cards, SEVERITY_FACT, "Heap", "heap");

	text_bytes(card->title, sum->peak_bytes);
	g_string_append(card->title, " was live at the peak");
	link_largest(card, rows, offsetof(struct heap_row, bytes_at_peak),
	    sum->peak_bytes);
}

static void
add_temporaries(struct cards *cards, GArray *rows, const struct heap_row *sum)
{
	struct card *card = cards_add(cards, SEVERITY_ADVICE,
	    "Temporary blocks", "heap --sort=temporary");

	text_count(card->title, sum->temporary);
	text_count(g_string_append(card->title, " of "), sum->allocations);
	g_string_append(
	    card->title, " blocks were freed before the next was allocated");
	link_largest(
	    card, rows, offsetof(struct heap_row, temporary), sum->temporary);
}

static void
add_untouched(struct cards *cards, GArray *rows, const struct heap_row *sum)
{
	struct card *card = cards_add(
	    cards, SEVERITY_ADVICE, "Unused memory", "heap --sort=untouched");

	text_bytes(card->title, sum->untouched_bytes);
	text_bytes(g_string_append(card->title, " of the "), sum->bytes);
	g_string_append(card->title, " that was allocated was never touched");
	link_largest(card, rows, offsetof(struct heap_row, untouched_bytes),
	    sum->untouched_bytes);
}

static bool
is_much(uint64_t part, uint64_t whole, uint64_t least)
{
	return part >= least &&
	    (double)part >= LEAST_WASTED_SHARE * (double)whole;
}

void
find_heap_use(struct cards *cards, const struct report_analyses *analyses)
{
	const struct heap_row *sum = &heap_totals(analyses->heap)->sum;
	g_autoptr(GArray) rows = heap_rows(analyses->heap, HEAP_BLOCKS);

	if (is_much(sum->temporary, sum->allocations, LEAST_TEMPORARIES))
		add_temporaries(cards, rows, sum);
	if (is_much(sum->untouched_bytes, sum->bytes, LEAST_UNTOUCHED) &&
	    heap_totals(analyses->heap)->unfollowed_call == NULL)
		add_untouched(cards, rows, sum);
	if (sum->peak_bytes >= LEAST_PEAK)
		add_peak(cards, rows, sum);
}
