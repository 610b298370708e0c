/*
 * A block holds every counter from the first, and the reader adds the blocks
 * up. So a thread that needs more takes a larger block, while its frames go on
 * counting in the old one, and a new thread can take over the block of one that
 * has ended.
 */
#include "log/counters.h"

#include <errno.h>
#include <sys/param.h>

#include "file/catalog.h"
#include "file/output.h"
#include "log/stream.h"
#include "state/recording.h"
#include "state/thread.h"

enum { FIRST_BLOCK_COUNT = 256 };

struct counter_block {
	uint64_t *counters;
	uint32_t count;
	bool is_in_trace;
	struct counter_block *older;
};

static uint32_t counter_count;

static uint64_t *
map_counters(uint32_t count, uint64_t *address)
{
	struct chunk head = {
	    .type = CHUNK_COUNTERS, .size = count * sizeof(uint64_t)};
	struct chunk *chunk = output_map(
	    head, address == NULL ? NULL : (struct chunk *)address - 1);

	return chunk == NULL ? NULL : (uint64_t *)(chunk + 1);
}

static void
add_block(struct thread *thread)
{
	struct counter_block *block = recording_allocate(sizeof(*block));

	if (block == NULL) {
		output_fail(-ENOMEM);
		return;
	}
	block->count = MAX(FIRST_BLOCK_COUNT, 2 * counter_count);
	block->counters = map_counters(block->count, NULL);
	block->is_in_trace = block->counters != NULL;
	if (!block->is_in_trace)
		block->counters = sys_map(block->count * sizeof(uint64_t));
	block->older = thread->counters;
	if (block->counters != NULL)
		thread->counters = block;
}

/* Other threads may use the number before the function is in the trace. */
static void
number_counters(struct abi_function *function)
{
	if (function->first_counter != UINT32_MAX)
		return;
	if (function->counter_count > COUNTERS_MAX - counter_count) {
		output_fail(-EOVERFLOW);
		return;
	}
	function->first_counter = counter_count;
	counter_count += function->counter_count;
}

static bool
block_covers(
    const struct counter_block *block, const struct abi_function *function)
{
	return block != NULL &&
	    (uint64_t)function->first_counter + function->counter_count <=
	    block->count;
}

void
counters_add(struct abi_function *function)
{
	recording_lock();
	number_counters(function);
	catalog_add(function);
	if (!block_covers(self.thread->counters, function))
		add_block(self.thread);
	recording_unlock();
}

uint64_t *
counters_of(const struct abi_function *function)
{
	const struct counter_block *block =
	    self.thread == NULL ? NULL : self.thread->counters;

	if (!block_covers(block, function))
		return (uint64_t *)spare_stream.stack;
	__mtcc_thread.counters = block->counters;
	atomic_signal_fence(memory_order_release);
	__mtcc_thread.counter_end = self.notices == 0 ? block->count : 0;
	return block->counters + function->first_counter;
}

void
counters_move_to_child(void)
{
	if (counter_count != 0)
		catalog_inherit_counted();
	for (struct counter_block *block = self.thread->counters; block != NULL;
	    block = block->older)
		if (block->is_in_trace)
			map_counters(block->count, block->counters);
}
