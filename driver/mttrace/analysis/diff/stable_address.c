/*
 * An address is measured from the first of these that holds it:
 *
 *  - a global, known by its name, or a local, by its function and rank;
 *  - an allocation, known as the nth that a thread made from its call stack;
 *  - the arguments and the environment, which count as a single address, since
 *    each string moves with the length of the others;
 *  - the frame above it on the main stack;
 *  - its page, known as the nth such page that the thread touched.
 */
#include "analysis/diff/stable_address.h"

#include "base/fingerprint.h"

/* Other anchors are fingerprints. The nth page is ANCHOR_PAGE + n. */
enum anchor { ANCHOR_ARGUMENTS = 1, ANCHOR_STACK, ANCHOR_PAGE };

/* Each table takes one 64-bit number to another, and gives 0 for none. */
struct locator {
	struct cursor *cursor;
	const uint64_t *site_keys;
	GHashTable *variables; /* Their anchors, by struct mt_variable. */

	GArray *context_keys; /* By the index of the state's context. */
	const GArray *first_pages;

	/* For the current process. */
	const struct mt_process *process;
	GHashTable *blocks; /* Their anchors, by serial. */
	GHashTable *pages;  /* Their numbers, by stream and page. */
	GHashTable *counts; /* By stream, and call stack or ANCHOR_PAGE. */
};

static uint64_t
lookup(GHashTable *table, uint64_t key)
{
	return (uint64_t)g_hash_table_lookup(table, (void *)key);
}

static void
insert(GHashTable *table, uint64_t key, uint64_t value)
{
	g_hash_table_insert(table, (void *)key, (void *)value);
}

static uint64_t
global_key(const struct mt_variable *global)
{
	return fingerprint_text(global->size, global->name);
}

/* A run knows only the globals that its own functions refer to. */
static void
add_common_globals(struct locator *locator, const struct mt_program *program,
    const struct mt_program *other)
{
	g_autoptr(GHashTable) theirs = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < other->process_count; i++) {
		const struct mt_process *process = other->processes[i];

		for (size_t n = 0; n < process->global_count; n++)
			insert(theirs,
			    global_key(&process->globals[n].variable), 1);
	}
	for (size_t i = 0; i < program->process_count; i++) {
		const struct mt_process *process = program->processes[i];

		for (size_t n = 0; n < process->global_count; n++) {
			const struct mt_variable *global =
			    &process->globals[n].variable;

			if (lookup(theirs, global_key(global)) != 0)
				insert(locator->variables, (uint64_t)global,
				    global_key(global));
		}
	}
}

static void
add_locals(struct locator *locator, const struct mt_program *program)
{
	for (size_t i = 0; i < program->function_count; i++) {
		const struct mt_function *function = program->functions[i];

		for (size_t n = 0; n < function->local_count; n++)
			insert(locator->variables,
			    (uint64_t)&function->locals[n],
			    fingerprint_number(
				fingerprint_function(function), n));
	}
}

struct locator *
locator_new(struct cursor *cursor, const uint64_t *site_keys,
    const struct mt_program *other)
{
	struct locator *locator = g_new(struct locator, 1);

	*locator = (struct locator){
	    .cursor = cursor,
	    .site_keys = site_keys,
	    .variables = g_hash_table_new(NULL, NULL),
	    .context_keys = g_array_new(false, true, sizeof(uint64_t)),
	    .blocks = g_hash_table_new(NULL, NULL),
	    .pages = g_hash_table_new(NULL, NULL),
	    .counts = g_hash_table_new(NULL, NULL),
	};
	add_common_globals(locator, cursor->session->program, other);
	add_locals(locator, cursor->session->program);
	return locator;
}

void
locator_free(struct locator *locator)
{
	g_hash_table_unref(locator->variables);
	g_array_unref(locator->context_keys);
	g_hash_table_unref(locator->blocks);
	g_hash_table_unref(locator->pages);
	g_hash_table_unref(locator->counts);
	g_free(locator);
}

void
locator_rewind(struct locator *locator, const GArray *pages)
{
	locator->process = NULL;
	locator->first_pages = pages;
	g_array_set_size(locator->context_keys, 0);
}

uint64_t
locator_anchor(
    const struct locator *locator, const struct mt_variable *variable)
{
	return lookup(locator->variables, (uint64_t)variable);
}

static uint64_t
in_stream(const struct locator *locator, uint64_t key)
{
	return fingerprint_pair(key, locator->cursor->span.batch->stream);
}

/* Returns 1 when a stream first counts `key`, then 2, and so on. */
static uint64_t
count(struct locator *locator, uint64_t key)
{
	uint64_t n = lookup(locator->counts, in_stream(locator, key)) + 1;

	insert(locator->counts, in_stream(locator, key), n);
	return n;
}

static struct location
find_in_page(struct locator *locator, uint64_t address)
{
	uint64_t page = in_stream(locator, address / PAGE_BYTES);
	uint64_t number = lookup(locator->pages, page);

	if (number == 0) {
		number = count(locator, ANCHOR_PAGE);
		insert(locator->pages, page, number);
	}
	return (struct location){ANCHOR_PAGE + number, address % PAGE_BYTES};
}

/* A fingerprint of the calls on the current stack. */
static uint64_t
stack_key(const struct locator *locator)
{
	const struct context *context = state_context(locator->cursor->state);
	const GPtrArray *all = locator->cursor->state->stacks->contexts->nodes;
	GArray *keys = locator->context_keys;

	while (keys->len < all->len) {
		const struct context *next = all->pdata[keys->len];
		uint64_t key = next->parent == NULL ?
		    0 :
		    g_array_index(keys, uint64_t, next->parent->index);

		key = fingerprint_pair(key, locator->site_keys[next->caller]);
		key = fingerprint_pair(key, locator->site_keys[next->site]);
		g_array_append_val(keys, key);
	}
	return context == NULL ? 0 :
				 g_array_index(keys, uint64_t, context->index);
}

static void
begin_process(struct locator *locator, const struct mt_process *process)
{
	const GArray *pages = locator->first_pages;

	g_hash_table_remove_all(locator->blocks);
	g_hash_table_remove_all(locator->pages);
	g_hash_table_remove_all(locator->counts);
	for (size_t i = 0; locator->process == NULL && i < pages->len; i++)
		find_in_page(
		    locator, g_array_index(pages, uint64_t, i) * PAGE_BYTES);
	locator->process = process;
}

/* The block is in the object map at both its allocation and its free. */
static void
follow_block(struct locator *locator, const struct mt_event *event)
{
	struct place place;
	uint64_t key;

	object_map_find(locator->cursor->objects, event->address, &place);
	if (place.serial == 0 || place.offset != 0)
		return;
	if (event->kind == MT_FREE) {
		g_hash_table_remove(locator->blocks, (void *)place.serial);
		return;
	}
	key = fingerprint_pair(
	    stack_key(locator), locator->site_keys[event->site]);
	insert(locator->blocks, place.serial,
	    fingerprint_pair(key, count(locator, key)));
}

void
locator_follow(struct locator *locator)
{
	const struct mt_event *event = locator->cursor->event;
	const struct mt_process *process = locator->cursor->span.batch->process;

	if (process != locator->process)
		begin_process(locator, process);
	if (MT_WANT(event->kind) & (OBJECT_OPENING | OBJECT_CLOSING))
		follow_block(locator, event);
}

/* Frames are better anchors than the stack's start: some are realigned. */
static struct location
find_on_main_stack(const struct locator *locator, uint64_t address)
{
	const struct stack *stack = locator->cursor->stack;
	uint64_t start = locator->process->stack_start;

	for (size_t i = stack->depth; i-- > 0;) {
		const struct frame *frame = &stack->frames[i];

		if (frame->address >= address && frame->address <= start)
			return (struct location){
			    locator->site_keys[frame->site],
			    frame->address - address};
	}
	return (struct location){ANCHOR_STACK, start - address};
}

struct location
locator_find(struct locator *locator, uint64_t address)
{
	uint64_t start = locator->process->stack_start, anchor = 0;
	struct place place;

	object_map_find(locator->cursor->objects, address, &place);
	if (place.variable != NULL)
		anchor = locator_anchor(locator, place.variable);
	if (anchor == 0 && place.serial != 0)
		anchor = lookup(locator->blocks, place.serial);
	if (anchor != 0)
		return (struct location){anchor, place.offset};
	if (address - start < MAIN_STACK_REACH)
		return (struct location){ANCHOR_ARGUMENTS, 0};
	if (start - address < MAIN_STACK_REACH)
		return find_on_main_stack(locator, address);
	return find_in_page(locator, address);
}
