/*
 * A trace orders threads only roughly, and a busy machine may run them one
 * after another. Counting the times that a line changed hands would measure
 * the scheduler, so lines are ranked by how often they could have.
 */
#include "analysis/cache/sharing/contention.h"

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

/* Whether `b` used only blocks that came after the one that `a` used had gone.
 */
static bool
gave_way(const struct line_use *a, const struct line_use *b)
{
	return a->is_freed && b->first_serial > a->newest_serial;
}

/* Whether uses that took turns would contend if they ran together. */
static bool
could_meet(const struct line_use *a, const struct line_use *b)
{
	if (a->process != b->process)
		return a->process->start_time < b->process->end_time &&
		    b->process->start_time < a->process->end_time;
	/* The first thread's loop counters lie beside what it hands out. */
	if (is_main_local(a) || is_main_local(b))
		return false;
	/* A thread's own variables may lie where an earlier thread's did. */
	if (a->is_thread_local || b->is_thread_local)
		return false;
	if (a->data->object->kind == OBJECT_GLOBAL ||
	    (a->serial != 0 && a->serial == b->serial))
		return true;
	/* Stacks and blocks that one thread is done with go to the next. */
	return a->data->object->kind == OBJECT_HEAP &&
	    (a->bytes & b->bytes) == 0 && !gave_way(a, b) && !gave_way(b, a);
}

static bool
are_rivals(const struct line_use *a, const struct line_use *b)
{
	uint64_t fewer = MIN(a->accesses, b->accesses);

	if ((a->thread == b->thread && a->process == b->process) ||
	    !(a->is_write || b->is_write))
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

struct rivalry {
	uint64_t accesses;
	bool has_writer;
};

/* Sums up those rivals of a use that share in the verdict's way. */
static struct rivalry
find_rivals(const GPtrArray *uses, const struct line_use *use,
    struct contention *verdict)
{
	struct rivalry rivalry = {0};

	for (unsigned n = 0; n < MIN(uses->len, MAX_RIVALS); n++) {
		const struct line_use *other = uses->pdata[n];

		if (((use->bytes & other->bytes) != 0) == verdict->is_true &&
		    are_rivals(use, other)) {
			rivalry.accesses += other->accesses;
			rivalry.has_writer |= other->is_write;
			verdict->is_interleaved |= are_interleaved(use, other);
		}
	}
	return rivalry;
}

static struct contention *
new_contention(bool is_true)
{
	struct contention *contention = g_new0(struct contention, 1);

	contention->is_true = is_true;
	contention->sites = g_ptr_array_new();
	contention->listed_sites = g_hash_table_new(NULL, NULL);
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
	g_ptr_array_unref(contention->sites);
	g_hash_table_unref(contention->listed_sites);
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
list_site(struct contention *contention, const struct mt_site *site)
{
	if (g_hash_table_add(contention->listed_sites, (void *)site))
		g_ptr_array_add(contention->sites, (void *)site);
}

static void
list_use(struct contention *contention, const struct mt_program *program,
    const struct line_use *use, bool is_victim)
{
	const struct mt_position *at = program->sites[use->site]->position;
	g_autofree char *thread =
	    use->data->object->is_shared && program->process_count > 1 ?
	    g_strdup_printf("%u/%u", use->process->pid, use->thread) :
	    g_strdup_printf("%u", use->thread);
	g_autofree char *place = g_strdup_printf("%s:%u", at->file, at->line);

	list_once(contention, LIST_THREADS, thread);
	list_once(contention, LIST_FIELDS, object_field_name(use->data));
	if (use->is_write)
		list_once(
		    contention, LIST_WRITERS, object_field_name(use->data));
	if (is_victim)
		list_once(
		    contention, LIST_VICTIMS, object_field_name(use->data));
	list_once(contention, LIST_PLACES, place);
	list_once(contention, LIST_OBJECTS, use->data->object->name);
	list_once(contention, LIST_BRIEFS, use->data->object->brief);
	list_site(contention, program->sites[use->site]);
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
	for (unsigned n = 0; n < verdict->sites->len; n++)
		list_site(row, verdict->sites->pdata[n]);
	row->is_interleaved |= verdict->is_interleaved;
	row->accesses += verdict->accesses;
	row->line_count++;
	if (verdict->accesses > row->worst_accesses) {
		row->worst_accesses = verdict->accesses;
		row->worst_address = address;
	}
}

/* Most suspects turn out to have no rivals, so a verdict is made at need. */
static void
judge(struct contentions *contentions, const GPtrArray *uses, bool is_true)
{
	struct contention found = {.is_true = is_true}, *verdict = NULL;

	for (unsigned n = 0; n < uses->len; n++) {
		const struct line_use *use = uses->pdata[n];
		struct rivalry rivals;

		if (use->accesses < MIN_INTERLEAVED)
			break;
		if ((rivals = find_rivals(uses, use, &found)).accesses == 0)
			continue;
		if (verdict == NULL)
			verdict = new_contention(is_true);
		list_use(verdict, contentions->program, use, rivals.has_writer);
		verdict->accesses += MIN(use->passed, rivals.accesses);
		verdict->is_interleaved = found.is_interleaved;
	}
	if (verdict != NULL && verdict->accesses > 0)
		add_verdict(contentions, verdict,
		    ((struct line_use *)uses->pdata[0])->address);
	g_clear_pointer(&verdict, free_contention);
}

void
contentions_add(struct contentions *contentions, GPtrArray *uses)
{
	g_ptr_array_sort(uses, compare_uses);
	judge(contentions, uses, false);
	judge(contentions, uses, true);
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
