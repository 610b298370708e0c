#include "file/catalog.h"

#include <errno.h>
#include <string.h>

#include "base/host.h"
#include "file/memory_image.h"
#include "file/modules.h"
#include "file/output.h"
#include "log.h"
#include "state/recording.h"

enum { TABLE_SIZE = 1 << 14, TABLES = (LOG_NAME_MAX + 1) / TABLE_SIZE };
enum { UNITS_MAX = 1 << 20 };

static uint32_t function_count, unit_count, first_function;

/* The functions, by id. One of them may since have been unloaded. */
static struct abi_function **tables[TABLES];

/* What has been written to each output. A function has the same id in both. */
static struct {
	uint32_t last_function;
	uint8_t units[UNITS_MAX / 8];
} written[OUTPUT_COUNT];

static void
forget_written(enum output output)
{
	written[output].last_function = first_function - 1;
	memset(written[output].units, 0, unit_count / 8 + 1);
	modules_forget();
}

void
catalog_start(void)
{
	first_function = function_count + 1;
	recording.first_word = first_function << LOG_NAME_SHIFT;
	forget_written(OUTPUT_OWN);
	memory_image_start();
}

static bool
add_unit(struct abi_unit *unit)
{
	uint8_t *bits, bit;

	if (unit->id == 0 && unit_count + 1 == UNITS_MAX) {
		output_fail(-EOVERFLOW);
		return false;
	}
	if (unit->id == 0)
		unit->id = ++unit_count;
	bits = &written[recording.output].units[unit->id / 8];
	bit = 1 << unit->id % 8;
	if (*bits & bit)
		return true;
	*bits |= bit;
	modules_describe(unit);
	if (unit->records_blocks)
		recording.has_blocks = true;
	if (unit->records_blocks && host_sees_blocks())
		output_set_state(FILE_SEES_BLOCKS, 0);
	return output_describe(
	    CHUNK_UNIT, unit->id, unit->plan, unit->plan_size);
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
	    .index = function->index & ~ABI_FUNCTION_IS_TIMED,
	    .first_counter = function->first_counter};
	memcpy(body + 1, function->globals, tail);
	is_written = output_describe(CHUNK_FUNCTION, id, body, size);
	written[recording.output].last_function = id;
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

uint32_t
catalog_mention(struct abi_function *function)
{
	uint32_t id;

	if (function->word >= recording.first_word)
		return function->word >> LOG_NAME_SHIFT;
	return add_unit(function->unit) && (id = assign_id(NULL)) != 0 &&
		describe(function, id) ?
	    id :
	    0;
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

void
catalog_catch_up(void)
{
	if (recording.output == OUTPUT_WINDOW) {
		forget_written(OUTPUT_WINDOW);
		memory_image_start();
		memory_image_write(add_unit);
	}
	modules_forget();
	for (uint32_t id = written[recording.output].last_function + 1;
	    id <= function_count && recording.state == RECORDING_STARTED;
	    id++) {
		struct abi_function *function = find_loaded(id);

		if (function != NULL && add_unit(function->unit))
			describe(function, id);
	}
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
	for (uint32_t id = 1; id < first_function; id++) {
		struct abi_function *function = find_loaded(id);

		if (function != NULL && function->first_counter != UINT32_MAX)
			catalog_add(function);
	}
}
