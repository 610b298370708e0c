/*
 * A trace orders threads only roughly, and a busy machine may run them one
 * after another. Counting the times that a line changed hands would measure
 * the scheduler, so lines are ranked by how often they could have.
 */
#include "analysis/cache/sharing/contention.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "state/calls/own_code.h"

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

/* Whether all the blocks of `b` came after the last of `a` had gone. */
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

/* The bytes that a use's thread also touches, at least half as often. */
struct habits {
	uint64_t used, written;
};

/* The uses of one line, busiest first, and the habits of each. */
struct line {
	const GPtrArray *uses;
	struct habits *habits;
};

static struct habits
habits_of(const GPtrArray *uses, const struct line_use *use)
{
	struct habits habits = {0};

	for (unsigned n = 0; n < MIN(uses->len, MAX_RIVALS); n++) {
		const struct line_use *other = uses->pdata[n];

		if (2 * other->accesses < use->accesses)
			break;
		if (other->thread == use->thread &&
		    other->process == use->process) {
			habits.used |= other->bytes;
			habits.written |= other->is_write ? other->bytes : 0;
		}
	}
	return habits;
}

/*
 * Whether moving a writer's bytes to another line would help the victim. It
 * would not if the writer's thread contends for the victim's bytes as well, as
 * when every thread updates the same two counters.
 */
static bool
would_padding_help(const struct line *line, unsigned writer, unsigned victim)
{
	const struct line_use *by = line->uses->pdata[writer];
	const struct line_use *of = line->uses->pdata[victim];
	struct habits habits = line->habits[writer];

	return by->is_write &&
	    (of->bytes & ~(of->is_write ? habits.used : habits.written)) != 0;
}

static bool
share_in_this_way(const struct line *line, unsigned a, unsigned b, bool is_true)
{
	const struct line_use *first = line->uses->pdata[a];
	const struct line_use *second = line->uses->pdata[b];

	if ((first->bytes & second->bytes) != 0)
		return is_true;
	return !is_true &&
	    (would_padding_help(line, a, b) || would_padding_help(line, b, a));
}

struct rivalry {
	uint64_t accesses;
	bool has_writer, is_interleaved;
};

/* Sums up those rivals of the nth use that share truly, or falsely. */
static struct rivalry
find_rivals(const struct line *line, unsigned nth, bool is_true)
{
	const struct line_use *use = line->uses->pdata[nth];
	struct rivalry rivalry = {0};

	for (unsigned n = 0; n < MIN(line->uses->len, MAX_RIVALS); n++) {
		const struct line_use *other = line->uses->pdata[n];

		if (are_rivals(use, other) &&
		    share_in_this_way(line, nth, n, is_true)) {
			rivalry.accesses += other->accesses;
			rivalry.has_writer |= other->is_write;
			rivalry.is_interleaved |= are_interleaved(use, other);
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
list_places(struct contention *contention, const struct mt_position *at)
{
	const struct mt_position *own = position_in_own_code(at);
	g_autoptr(GString) place = g_string_new(NULL);

	g_string_printf(place, "%s:%u", at->file, at->line);
	list_once(contention, LIST_PLACES, place->str);
	text_place(g_string_truncate(place, 0), own != NULL ? own : at);
	list_once(contention, LIST_OWN_PLACES, place->str);
}

static void
list_use(struct contention *contention, const struct mt_program *program,
    const struct line_use *use, bool is_victim)
{
	const struct mt_site *site = program->sites[use->site];
	g_autofree char *thread =
	    use->data->object->is_shared && program->process_count > 1 ?
	    g_strdup_printf("%u/%u", use->process->pid, use->thread) :
	    g_strdup_printf("%u", use->thread);

	list_once(contention, LIST_THREADS, thread);
	list_once(contention, LIST_FIELDS, object_field_name(use->data));
	if (use->is_write)
		list_once(
		    contention, LIST_WRITERS, object_field_name(use->data));
	if (is_victim)
		list_once(
		    contention, LIST_VICTIMS, object_field_name(use->data));
	if (!g_hash_table_contains(contention->listed_sites, site))
		list_places(contention, site->position);
	list_once(contention, LIST_OBJECTS, use->data->object->name);
	list_once(contention, LIST_BRIEFS, use->data->object->brief);
	list_site(contention, site);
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
judge(struct contentions *contentions, const struct line *line, bool is_true)
{
	struct contention *verdict = NULL;

	for (unsigned n = 0; n < line->uses->len; n++) {
		const struct line_use *use = line->uses->pdata[n];
		struct rivalry rivals = find_rivals(line, n, is_true);

		if (rivals.accesses == 0)
			continue;
		if (verdict == NULL)
			verdict = new_contention(is_true);
		list_use(verdict, contentions->program, use, rivals.has_writer);
		verdict->accesses += MIN(use->passed, rivals.accesses);
		verdict->is_interleaved |= rivals.is_interleaved;
	}
	if (verdict != NULL && verdict->accesses > 0)
		add_verdict(contentions, verdict,
		    ((struct line_use *)line->uses->pdata[0])->address);
	g_clear_pointer(&verdict, free_contention);
}

static void
drop_rare_uses(GPtrArray *uses)
{
	unsigned count = 0;

	for (unsigned n = 0; n < uses->len; n++)
		if (((struct line_use *)uses->pdata[n])->accesses >=
		    MIN_INTERLEAVED)
			uses->pdata[count++] = uses->pdata[n];
	g_ptr_array_set_size(uses, (int)count);
}

void
contentions_add(struct contentions *contentions, GPtrArray *uses)
{
	struct line line = {uses, g_new(struct habits, uses->len)};

	drop_rare_uses(uses);
	g_ptr_array_sort(uses, compare_uses);
	for (unsigned n = 0; n < uses->len; n++)
		line.habits[n] = habits_of(uses, uses->pdata[n]);
	judge(contentions, &line, false);
	judge(contentions, &line, true);
	g_free(line.habits);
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
