#include "file/catalog.h"

#include <errno.h>
#include <string.h>

#include "file/memory_image.h"
#include "file/output.h"
#include "log.h"
#include "state/recording.h"

enum { TABLE_SIZE = 1 << 14, TABLES = (LOG_NAME_MAX + 1) / TABLE_SIZE };

static uint32_t function_count, unit_count, first_unit;

/* By id. A function here may since have been unloaded. */
static struct abi_function **tables[TABLES];

void
catalog_start(void)
{
	recording.first_word = (function_count + 1) << LOG_NAME_SHIFT;
	first_unit = unit_count + 1;
	memory_image_start();
}

static bool
add_unit(struct abi_unit *unit)
{
	if (unit->id >= first_unit)
		return true;
	if (!output_describe(
		CHUNK_UNIT, ++unit_count, unit->plan, unit->plan_size))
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
	uint64_t small[4 * KIB / sizeof(uint64_t)];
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
	is_written = output_describe(CHUNK_FUNCTION, id, body, size);
	if (size > sizeof(small))
		sys_unmap(body, size);
	return is_written;
}

/* Returns the function's new id, or 0. */
static uint32_t
assign_id(struct abi_function *function)
{
	uint32_t id = function_count + 1;
	struct abi_function ***table = &tables[id / TABLE_SIZE];

	if (id == LOG_NAME_MAX) {
		output_fail(-EOVERFLOW);
		return 0;
	}
	if (*table == NULL &&
	    (*table = sys_map(TABLE_SIZE * sizeof(**table))) == NULL) {
		output_fail(-ENOMEM);
		return 0;
	}
	(*table)[id % TABLE_SIZE] = function;
	return function_count = id;
}

void
catalog_add(struct abi_function *function)
{
	uint32_t id;

	if (function->word >= recording.first_word ||
	    recording.state != RECORDING_STARTED)
		return;
	memory_image_write(add_unit);
	if (add_unit(function->unit) && (id = assign_id(function)) != 0 &&
	    describe(function, id))
		__atomic_store_n(&function->word,
		    id << LOG_NAME_SHIFT | TAG_ENTRY, __ATOMIC_RELEASE);
}

static struct abi_function *
function_of(uint32_t id)
{
	return id == 0 || id > function_count ?
	    NULL :
	    tables[id / TABLE_SIZE][id % TABLE_SIZE];
}

/* A function that is still loaded has an entry word with its own id. */
static struct abi_function *
find_loaded(uint32_t id)
{
	struct abi_function *function = function_of(id);
	uint32_t word;

	if (function == NULL ||
	    !sys_peek(&word, &function->word, sizeof(word)) ||
	    (uint8_t)word != TAG_ENTRY ||
	    function_of(word >> LOG_NAME_SHIFT) != function)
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
	for (uint32_t id = 1; id < recording.first_word >> LOG_NAME_SHIFT;
	    id++) {
		struct abi_function *function = find_loaded(id);

		if (function != NULL && function->first_counter != UINT32_MAX)
			catalog_add(function);
	}
}
