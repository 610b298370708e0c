/*
 * An address is measured from the first of these that holds it:
 *
 *  - a global, known by its name, or a local, by its function and rank;
 *  - an allocation, known as the nth that a thread made from its call stack;
 *  - the arguments and the environment, which count as a single address, since
 *    each string moves with the length of the others;
 *  - the frame above it on the main stack, which ASLR moves by less than a
 * page;
 *  - its page, known as the nth such page that the thread touched.
 */
#include "analysis/diff/stable_address.h"

#include "base/fingerprint.h"

#define PAGE_BYTES 4096

enum anchor { ANCHOR_ARGUMENTS = 1, ANCHOR_STACK, ANCHOR_PAGE };

/* Each table takes one 64-bit number to another, and gives 0 for none. */
struct locator {
	struct cursor *cursor;
	const uint64_t *site_keys;
	GHashTable *variables; /* Their anchors, by struct mt_variable. */

	/* For the current process. */
	const struct mt_process *process;
	GHashTable *blocks; /* Their anchors, by address. */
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
	g_hash_table_unref(locator->blocks);
	g_hash_table_unref(locator->pages);
	g_hash_table_unref(locator->counts);
	g_free(locator);
}

void
locator_rewind(struct locator *locator)
{
	locator->process = NULL;
	g_hash_table_remove_all(locator->blocks);
	g_hash_table_remove_all(locator->pages);
	g_hash_table_remove_all(locator->counts);
}

static uint64_t
in_stream(const struct locator *locator, uint64_t key)
{
	return fingerprint_number(key, locator->cursor->span.batch->stream);
}

/* Returns 1 when a stream first counts `key`, then 2, and so on. */
static uint64_t
count(struct locator *locator, uint64_t key)
{
	uint64_t n = lookup(locator->counts, in_stream(locator, key)) + 1;

	insert(locator->counts, in_stream(locator, key), n);
	return n;
}

/* Each frame's first slot keeps the fingerprint of the calls that led to it. */
static uint64_t
stack_key(const struct locator *locator)
{
	const struct stack *stack = locator->cursor->stack;
	size_t known = stack->depth;
	uint64_t key;

	while (known > 0 && stack->frames[known - 1].slot[0] == 0)
		known--;
	key = known == 0 ? 0 : stack->frames[known - 1].slot[0];
	for (; known < stack->depth; known++) {
		struct frame *frame = &stack->frames[known];

		key =
		    fingerprint_number(key, locator->site_keys[frame->caller]);
		key = fingerprint_number(key, locator->site_keys[frame->site]);
		frame->slot[0] = key;
	}
	return key;
}

void
locator_follow(struct locator *locator)
{
	const struct mt_event *event = locator->cursor->event;
	const struct mt_process *process = locator->cursor->span.batch->process;

	if (process != locator->process) {
		locator_rewind(locator);
		locator->process = process;
	}
	if (event->kind == MT_ALLOC) {
		uint64_t key = fingerprint_number(
		    stack_key(locator), locator->site_keys[event->site]);

		insert(locator->blocks, event->address,
		    fingerprint_number(key, count(locator, key)));
	}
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

struct location
locator_find(struct locator *locator, uint64_t address)
{
	uint64_t start = locator->process->stack_start, anchor = 0;
	struct place place;

	object_map_find(locator->cursor->objects, address, &place);
	if (place.object->kind == OBJECT_HEAP)
		anchor = lookup(locator->blocks, place.base);
	else if (place.variable != NULL)
		anchor = lookup(locator->variables, (uint64_t)place.variable);
	if (anchor != 0)
		return (struct location){anchor, place.offset};
	if (address - start < MAIN_STACK_REACH)
		return (struct location){ANCHOR_ARGUMENTS, 0};
	if (start - address < MAIN_STACK_REACH)
		return find_on_main_stack(locator, address);
	return find_in_page(locator, address);
}
