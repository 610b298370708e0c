#include "analysis/history/crash.h"

#include <signal.h>
#include <string.h>

#include "analysis/history/known_bytes.h"
#include "libc_table.h"
#include "state/extent.h"

#define POINTER_SIZE sizeof(uint64_t)

/* How far from its pointer a field may be, after it and before it. */
#define FIELD_REACH 4096
#define HEADER_REACH 64

/* So many of the last integers loaded are tried as indexes, of elements up to
 * this size. */
#define RECENT_INTEGERS 8
#define MAX_ELEMENT_SIZE 256

/* How far from the innermost frame's address the stack may have ended. */
#define FRAME_REACH (UINT64_C(64) << 10)

/* The last load of each sort before the crash, in its thread. */
struct suspects {
	struct snapshot base;	  /* The site's `address_from`. */
	struct snapshot argument; /* That of the call to its function. */
	struct snapshot match;	  /* Of a value near the address. */
	struct snapshot word;	  /* Of a pointer's size. */
	struct snapshot integers[RECENT_INTEGERS];
	size_t integer_count;
};

static bool
is_stack_end(const struct cursor *cursor, uint64_t address)
{
	const struct stack *stack = cursor->stack;
	uint64_t frame =
	    stack->depth == 0 ? 0 : stack->frames[stack->depth - 1].address;

	return cursor->span.batch->process->stack_start - address <
	    MAIN_STACK_REACH ||
	    (frame != 0 && frame + FRAME_REACH - address < 2 * FRAME_REACH);
}

static void
note_signal(struct cursor *cursor, struct crash *crash)
{
	const struct mt_event *signal = cursor->event;
	const struct snapshot *culprit = &crash->culprit;

	cursor_snapshot(cursor, &crash->signal);
	if (culprit->event.kind == MT_FREE &&
	    (culprit->stream != crash->signal.stream ||
		snapshot_site(culprit)->position !=
		    cursor_site(cursor)->position))
		crash->culprit = (struct snapshot){0};

	/* In a copy, the signal knows better where the fault was. */
	crash->has_address = (signal->flags & MT_HAS_ADDRESS) != 0 &&
	    (signal->code == SIGSEGV || signal->code == SIGBUS);
	crash->address = signal->address;
	if (culprit->process != NULL &&
	    (signal->address == 0 || culprit->event.kind == MT_FREE)) {
		crash->has_address = true;
		crash->address = culprit->event.address;
	}
	crash->overflowed_stack = signal->code == SIGSEGV &&
	    crash->address != 0 && is_stack_end(cursor, crash->address);
}

bool
crash_find(struct cursor *cursor, const struct mt_process *process,
    struct crash *crash)
{
	*crash = (struct crash){0};
	cursor_rewind(cursor);
	while (cursor_next(cursor)) {
		const struct mt_event *event = cursor->event;

		if (cursor->span.batch->process != process)
			continue;
		if (event->kind == MT_SIGNAL) {
			note_signal(cursor, crash);
			return true;
		}
		if (event->flags & MT_FAULTED)
			cursor_snapshot_object(cursor, &crash->culprit);
		else if (event->kind == MT_FREE &&
		    !(crash->culprit.event.flags & MT_FAULTED))
			cursor_snapshot(cursor, &crash->culprit);
	}
	return false;
}

/* Up to eight bytes of a value, from `offset`. */
static uint64_t
word_at(const struct mt_value *value, size_t offset, size_t size)
{
	uint64_t word = 0;

	memcpy(&word, value->bytes + offset, MIN(size, sizeof(word)));
	return word;
}

/* Null pointers and small numbers are too common to be told apart by value. */
static bool
is_common(uint64_t word)
{
	return word < FIELD_REACH;
}

static bool
is_canonical(uint64_t address)
{
	return address >> 47 == 0 || ~address >> 47 == 0;
}

static bool
value_explains(const struct mt_value *value, const struct crash *crash)
{
	const struct snapshot *culprit = &crash->culprit;
	uint64_t address =
	    culprit->process != NULL ? culprit->event.address : crash->address;
	uint64_t word = word_at(value, 0, value->size);
	bool is_pointer = value->element_class == MT_POINTER;

	if (!crash->has_address || value->size != POINTER_SIZE ||
	    (is_common(word) && !is_pointer))
		return false;
	/* The kernel reports 0 for an address that is not canonical. */
	if (address == 0 && culprit->process == NULL && !is_canonical(word))
		return is_pointer;
	return address - word < FIELD_REACH || word - address <= HEADER_REACH;
}

static bool
load_explains(const struct snapshot *load, const struct crash *crash)
{
	struct mt_value value;

	return snapshot_value(load, &value) && value_explains(&value, crash);
}

/* The load that gave the first pointer argument to the snapshot's function. */
static uint32_t
argument_site(const struct snapshot *use)
{
	if (use->path == NULL)
		return 0;
	return use->program->sites[use->path->caller]->address_from;
}

static void
consider(
    struct suspects *suspects, struct cursor *cursor, const struct crash *crash)
{
	const struct snapshot *use = &crash->signal;
	const struct mt_event *load = cursor->event;
	size_t depth = cursor->stack->depth;
	struct mt_value value;

	if (load->site == snapshot_site(use)->address_from &&
	    depth == use->depth)
		cursor_snapshot(cursor, &suspects->base);
	if (load->site == argument_site(use) && depth + 1 == use->depth)
		cursor_snapshot(cursor, &suspects->argument);
	if (!mt_result(cursor->span.batch, load, &value)) {
		if (load->size == POINTER_SIZE)
			cursor_snapshot(cursor, &suspects->word);
	} else if (value_explains(&value, crash)) {
		cursor_snapshot(cursor, &suspects->match);
	} else if (value.element_class == MT_INTEGER &&
	    value.size <= POINTER_SIZE &&
	    !is_common(word_at(&value, 0, value.size) * MAX_ELEMENT_SIZE)) {
		cursor_snapshot(cursor,
		    &suspects->integers[suspects->integer_count++ %
			RECENT_INTEGERS]);
	}
}

/* Whether taking some multiple of `index` away leaves an array's start. */
static bool
index_explains(struct cursor *cursor, uint64_t index, uint64_t address)
{
	for (uint64_t size = 1; size <= MAX_ELEMENT_SIZE; size++) {
		struct place place;

		object_map_find(
		    cursor->objects, address - index * size, &place);
		if (place.object->kind != OBJECT_UNKNOWN &&
		    place.offset < MAX_ELEMENT_SIZE)
			return true;
	}
	return false;
}

static const struct snapshot *
find_index(const struct suspects *suspects, struct cursor *cursor,
    const struct crash *crash)
{
	size_t count = MIN(suspects->integer_count, RECENT_INTEGERS);

	for (size_t age = 1; crash->has_address && age <= count; age++) {
		const struct snapshot *load =
		    &suspects->integers[(suspects->integer_count - age) %
			RECENT_INTEGERS];
		struct mt_value value;
		uint64_t index, sign;

		if (!snapshot_value(load, &value))
			continue;
		index = word_at(&value, 0, value.size);
		sign = UINT64_C(1) << (8 * value.size - 1);
		if (index_explains(cursor, index, crash->address) ||
		    index_explains(
			cursor, (index ^ sign) - sign, crash->address))
			return load;
	}
	return NULL;
}

static size_t
add_origin(struct lead *origin, const struct snapshot *load, bool is_guess)
{
	if (load->process == NULL)
		return 0;
	*origin = (struct lead){.load = *load,
	    .range = range_of(&load->event),
	    .is_guess = is_guess};
	return 1;
}

static size_t
guess_origins(const struct suspects *suspects, struct lead *origins)
{
	const struct snapshot *argument = &suspects->argument;
	size_t count = 0;

	if (argument->value.size == 0)
		count += add_origin(origins, argument, true);
	if (suspects->word.ordinal > argument->ordinal)
		count += add_origin(origins + count, &suspects->word, true);
	return count;
}

size_t
origins_of_crash(struct cursor *cursor, const struct crash *crash,
    struct lead origins[MAX_ORIGINS])
{
	struct suspects suspects = {0};
	const struct snapshot *index;

	cursor_rewind(cursor);
	while (cursor_approach(cursor, &crash->signal))
		if (cursor->event->kind == MT_LOAD &&
		    !(cursor->event->flags & MT_FAULTED))
			consider(&suspects, cursor, crash);

	if (load_explains(&suspects.base, crash))
		return add_origin(origins, &suspects.base, false);
	if (load_explains(&suspects.argument, crash))
		return add_origin(origins, &suspects.argument, false);
	if ((index = find_index(&suspects, cursor, crash)) != NULL) {
		add_origin(origins, index, false);
		origins->is_index = true;
		return 1;
	}
	if (suspects.match.process != NULL)
		return add_origin(
		    origins, &suspects.match, is_common(crash->address));
	if (suspects.base.process != NULL)
		return add_origin(origins, &suspects.base, false);
	return crash->has_address ? guess_origins(&suspects, origins) : 0;
}

static bool
is_same_line(const struct mt_position *a, const struct mt_position *b)
{
	return a->line == b->line && strcmp(a->symbol, b->symbol) == 0;
}

/* Unoptimised code stores each argument before the function's first line. */
static bool
is_spill(const struct snapshot *store)
{
	const struct mt_site *site = snapshot_site(store);

	return store->local != 0 && store->path != NULL &&
	    site->owner != NULL &&
	    site->position->line <= site->owner->position->line;
}

/* Whether a load is of the store's line, of the call, or of a callee. */
static bool
is_adjacent(const struct snapshot *load, const struct snapshot *store)
{
	const struct mt_position *at = snapshot_site(load)->position;

	if (load->depth == store->depth)
		return is_same_line(at, snapshot_site(store)->position);
	if (load->depth + 1 == store->depth && is_spill(store))
		return is_same_line(
		    at, store->program->sites[store->path->caller]->position);
	return load->depth > store->depth &&
	    store->ordinal - load->ordinal == 1 + load->depth - store->depth;
}

static bool
origin_by_value(struct cursor *cursor, const struct snapshot *store,
    uint64_t word, size_t size, struct lead *origin)
{
	struct mt_value value;

	*origin = (struct lead){0};
	while (cursor_approach(cursor, store)) {
		const struct mt_event *load = cursor->event;

		if (load->kind != MT_LOAD ||
		    !mt_result(cursor->span.batch, load, &value) ||
		    value.element_class == MT_FLOAT)
			continue;
		for (size_t at = 0; at + size <= value.size; at += size) {
			if (word_at(&value, at, size) != word)
				continue;
			cursor_snapshot(cursor, &origin->load);
			origin->range = (struct address_range){
			    load->address + at, load->address + at + size - 1};
		}
	}
	return origin->load.process != NULL &&
	    (!is_common(word) || is_adjacent(&origin->load, store));
}

static bool
origin_of_copy(struct cursor *cursor, const struct snapshot *store,
    struct address_range range, struct lead *origin)
{
	const struct mt_event *load = &origin->load.event;

	*origin = (struct lead){0};
	while (cursor_approach(cursor, store))
		if (cursor->ordinal + 1 == store->ordinal)
			cursor_snapshot(cursor, &origin->load);
	origin->range.first =
	    range.first - store->event.address + load->address;
	origin->range.last = range.last - store->event.address + load->address;
	return origin->load.process != NULL && load->kind == MT_LOAD &&
	    load->size == store->event.size;
}

/* Without values, sees through the variables of unoptimised code. */
static bool
origin_by_line(
    struct cursor *cursor, const struct snapshot *store, struct lead *origin)
{
	uint32_t site = is_spill(store) ? argument_site(store) : 0;
	struct snapshot load = {0};

	while (cursor_approach(cursor, store)) {
		const struct mt_event *event = cursor->event;

		if (!is_access(event) || event->size != POINTER_SIZE)
			continue;
		if (event->kind == MT_STORE)
			load.process = NULL;
		else if (!is_spill(store) || event->site == site)
			cursor_snapshot(cursor, &load);
	}
	return add_origin(origin, &load, true) != 0 &&
	    is_adjacent(&load, store);
}

bool
origin_of_store(struct cursor *cursor, const struct snapshot *store,
    struct address_range range, struct lead *origin)
{
	const char *name = snapshot_site(store)->name;
	size_t size = range.last - range.first + 1;
	struct mt_value value;

	/* Bytes that several stores put together have no one origin. */
	if (range.first < store->event.address ||
	    range.last > range_of(&store->event).last)
		return false;
	cursor_rewind(cursor);
	if (libc_effects(name) & LIBC_COPIES)
		return origin_of_copy(cursor, store, range, origin);
	if (snapshot_value(store, &value) && value.size == store->event.size)
		return origin_by_value(cursor, store,
		    word_at(&value, range.first - store->event.address, size),
		    size, origin);
	return store->local != 0 && origin_by_line(cursor, store, origin);
}
