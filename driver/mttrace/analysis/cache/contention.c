/*
 * A trace orders threads only roughly, and a busy machine may run them one
 * after another. Counting the times that a line changed hands would measure
 * the scheduler, so lines are ranked by how often they could have.
 */
#include "analysis/cache/contention.h"

#include <stdlib.h>
#include <string.h>

/* Only the busiest are compared with all others, which bounds the work. */
#define MAX_RIVALS 256

static bool
are_interleaved(const struct line_use *a, const struct line_use *b)
{
	return a->first_time < a->last_time && b->first_time < b->last_time &&
	    a->first_time < b->last_time && b->first_time < a->last_time;
}

static bool
is_main_local(const struct line_use *use)
{
	return use->thread == 1 && use->data->object->kind == OBJECT_STACK;
}

/* Whether uses that took turns would contend if they ran together. */
static bool
could_meet(const struct line_use *a, const struct line_use *b)
{
	/* The first thread's loop counters lie beside what it hands out. */
	if (is_main_local(a) || is_main_local(b))
		return false;
	if (a->data->object->kind == OBJECT_GLOBAL ||
	    (a->serial != 0 && a->serial == b->serial))
		return true;
	/* Stacks and blocks that one thread is done with go to the next. */
	return a->data->object->kind == OBJECT_HEAP &&
	    (a->bytes & b->bytes) == 0;
}

static bool
are_rivals(const struct line_use *a, const struct line_use *b)
{
	uint64_t fewer = MIN(a->accesses, b->accesses);

	if (a->thread == b->thread || !(a->is_write || b->is_write))
		return false;
	if (are_interleaved(a, b))
		return fewer >= MIN_INTERLEAVED;
	return fewer >= MIN_IN_TURN && could_meet(a, b);
}

static int
compare_uses(const void *left, const void *right)
{
	const struct line_use *a = *(struct line_use *const *)left;
	const struct line_use *b = *(struct line_use *const *)right;

	return (a->accesses < b->accesses) - (a->accesses > b->accesses);
}

/* The accesses of those rivals of a use that share in the verdict's way. */
static uint64_t
rival_accesses(const GPtrArray *uses, const struct line_use *use,
    struct contention *verdict)
{
	uint64_t accesses = 0;

	for (unsigned n = 0; n < MIN(uses->len, MAX_RIVALS); n++) {
		const struct line_use *other = uses->pdata[n];

		if (((use->bytes & other->bytes) != 0) == verdict->is_true &&
		    are_rivals(use, other)) {
			accesses += other->accesses;
			verdict->is_interleaved |= are_interleaved(use, other);
		}
	}
	return accesses;
}

static struct contention *
new_contention(bool is_true)
{
	struct contention *contention = g_new0(struct contention, 1);

	contention->is_true = is_true;
	for (int n = 0; n < LIST_COUNT; n++) {
		contention->lists[n] = g_ptr_array_new();
		contention->listed[n] = g_hash_table_new(NULL, NULL);
	}
	return contention;
}

static void
free_contention(void *data)
{
	struct contention *contention = data;

	for (int n = 0; n < LIST_COUNT; n++) {
		g_ptr_array_unref(contention->lists[n]);
		g_hash_table_unref(contention->listed[n]);
	}
	g_free(contention);
}

static void
list_once(struct contention *contention, int list, const char *text)
{
	void *item = (void *)g_intern_string(text);

	if (g_hash_table_add(contention->listed[list], item))
		g_ptr_array_add(contention->lists[list], item);
}

static void
list_use(struct contention *contention, const struct mt_program *program,
    const struct line_use *use)
{
	const struct mt_position *at = program->sites[use->site]->position;
	g_autofree char *thread = g_strdup_printf("%u", use->thread);
	g_autofree char *place = g_strdup_printf("%s:%u", at->file, at->line);

	list_once(contention, LIST_THREADS, thread);
	list_once(contention, LIST_FIELDS, object_field_name(use->data));
	list_once(contention, LIST_PLACES, place);
	list_once(contention, LIST_OBJECTS, use->data->object->name);
}

/* Numbers, and the lines of a file, come out in numerical order. */
static int
compare_items(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

char *
contention_list(const struct contention *contention, int list, size_t max)
{
	const GPtrArray *all = contention->lists[list];
	size_t count = MIN(all->len, max);
	g_autofree char **items = g_new0(char *, count + 2);

	memcpy(items, all->pdata, count * sizeof(*items));
	qsort(items, count, sizeof(*items), compare_items);
	if (count < all->len)
		items[count] = "...";
	return g_strjoinv(", ", items);
}

/* Returns the row that reads like the verdict, whatever its threads. */
static struct contention *
find_row(struct contentions *contentions, const struct contention *verdict)
{
	g_autoptr(GString) text =
	    g_string_new(verdict->is_true ? "true" : "false");
	struct contention *row;

	for (int list = LIST_FIELDS; list < LIST_COUNT; list++) {
		g_autofree char *items =
		    contention_list(verdict, list, SIZE_MAX);

		g_string_append_printf(text, "\n%s", items);
	}
	row = g_hash_table_lookup(contentions->by_description, text->str);
	if (row == NULL) {
		row = new_contention(verdict->is_true);
		g_hash_table_insert(
		    contentions->by_description, g_strdup(text->str), row);
		g_ptr_array_add(contentions->rows, row);
	}
	return row;
}

static void
add_verdict(struct contentions *contentions, const struct contention *verdict,
    uint64_t address)
{
	struct contention *row = find_row(contentions, verdict);

	for (int list = 0; list < LIST_COUNT; list++)
		for (unsigned n = 0; n < verdict->lists[list]->len; n++)
			list_once(row, list, verdict->lists[list]->pdata[n]);
	row->is_interleaved |= verdict->is_interleaved;
	row->accesses += verdict->accesses;
	row->line_count++;
	if (verdict->accesses > row->worst_accesses) {
		row->worst_accesses = verdict->accesses;
		row->worst_address = address;
	}
}

void
contentions_add(
    struct contentions *contentions, GPtrArray *uses, uint64_t address)
{
	g_ptr_array_sort(uses, compare_uses);
	for (int is_true = 0; is_true <= 1; is_true++) {
		struct contention *verdict = new_contention(is_true);

		for (unsigned n = 0; n < uses->len; n++) {
			const struct line_use *use = uses->pdata[n];
			uint64_t rivals = rival_accesses(uses, use, verdict);

			if (rivals > 0)
				list_use(verdict, contentions->program, use);
			verdict->accesses += MIN(use->passed, rivals);
		}
		if (verdict->accesses > 0)
			add_verdict(contentions, verdict, address);
		free_contention(verdict);
	}
}

struct contentions *
contentions_new(const struct mt_program *program)
{
	struct contentions *contentions = g_new(struct contentions, 1);

	*contentions = (struct contentions){program,
	    g_ptr_array_new_with_free_func(free_contention),
	    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	return contentions;
}

void
contentions_free(struct contentions *contentions)
{
	g_ptr_array_unref(contentions->rows);
	g_hash_table_unref(contentions->by_description);
	g_free(contentions);
}
