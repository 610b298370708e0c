#include "file/catalog.h"

#include <errno.h>
#include <string.h>

#include "file/output.h"
#include "log.h"
#include "process/process.h"

enum { SHELF_SIZE = 1 << 14, SHELVES = (LOG_NAME_MAX + 1) / SHELF_SIZE };

static uint32_t function_count, unit_count, first_unit;

/* By id. A function here may since have been unloaded. */
static struct abi_function **shelves[SHELVES];

void
catalog_start(void)
{
	process.first_word = (function_count + 1) << LOG_NAME_SHIFT;
	first_unit = unit_count + 1;
}

static bool
append(enum chunk_type type, uint32_t id, const void *body, uint32_t size)
{
	struct chunk chunk = {
	    .type = type, .size = size, .id = id, .log_size = size};

	chunk.checksum = chunk_checksum(&chunk, body);
	return output_append(chunk, body);
}

static bool
add_unit(struct abi_unit *unit)
{
	if (unit->id >= first_unit)
		return true;
	if (!append(CHUNK_UNIT, ++unit_count, unit->plan, unit->plan_size))
		return false;
	unit->id = unit_count;
	return true;
}

static bool
describe(const struct abi_function *function, uint32_t id)
{
	size_t tail = function->global_count * sizeof(uint64_t) +
	    function->local_count * sizeof(int32_t);
	size_t size = sizeof(struct chunk_function) + tail;
	uint64_t small[PAGE / sizeof(uint64_t)];
	struct chunk_function *body =
	    size <= sizeof(small) ? small : sys_map(size);
	bool is_written;

	if (body == NULL) {
		output_fail(-ENOMEM);
		return false;
	}
	*body = (struct chunk_function){.unit = function->unit->id,
	    .index = function->index,
	    .first_counter = function->first_counter};
	memcpy(body + 1, function->globals, tail);
	is_written = append(CHUNK_FUNCTION, id, body, size);
	if (size > sizeof(small))
		SYSCALL(SYS_munmap, body, size);
	return is_written;
}

/* Returns the function's new id, or 0. */
static uint32_t
shelve(struct abi_function *function)
{
	uint32_t id = function_count + 1;
	struct abi_function ***shelf = &shelves[id / SHELF_SIZE];

	if (id == LOG_NAME_MAX) {
		output_fail(-EOVERFLOW);
		return 0;
	}
	if (*shelf == NULL &&
	    (*shelf = sys_map(SHELF_SIZE * sizeof(**shelf))) == NULL) {
		output_fail(-ENOMEM);
		return 0;
	}
	(*shelf)[id % SHELF_SIZE] = function;
	return function_count = id;
}

void
catalog_add(struct abi_function *function)
{
	uint32_t id;

	if (function->word >= process.first_word ||
	    process.state != PROCESS_RECORDING)
		return;
	if (add_unit(function->unit) && (id = shelve(function)) != 0 &&
	    describe(function, id))
		__atomic_store_n(&function->word,
		    id << LOG_NAME_SHIFT | TAG_ENTRY, __ATOMIC_RELEASE);
}

static struct abi_function *
shelved(uint32_t id)
{
	return id == 0 || id > function_count ?
	    NULL :
	    shelves[id / SHELF_SIZE][id % SHELF_SIZE];
}

/* One that is still loaded has a word that leads back to it. */
static struct abi_function *
find_loaded(uint32_t id)
{
	struct abi_function *function = shelved(id);
	uint32_t word;

	if (function == NULL ||
	    !sys_peek(&word, &function->word, sizeof(word)) ||
	    (uint8_t)word != TAG_ENTRY ||
	    shelved(word >> LOG_NAME_SHIFT) != function)
		return NULL;
	return function;
}

uint32_t
catalog_inherit(uint32_t word)
{
	struct abi_function *function = find_loaded(word >> LOG_NAME_SHIFT);

	if (function == NULL)
		return 0;
	catalog_add(function);
	return function->word;
}

void
catalog_inherit_counted(void)
{
	for (uint32_t id = 1; id < process.first_word >> LOG_NAME_SHIFT; id++) {
		struct abi_function *function = find_loaded(id);

		if (function != NULL && function->first_counter != UINT32_MAX)
			catalog_add(function);
	}
}
