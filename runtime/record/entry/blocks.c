#include "entry/blocks.h"

#include "entry/append.h"
#include "heap/snapshot.h"
#include "process/process.h"
#include "process/slow_path.h"

static void
describe_site(void *site)
{
	process_start();
	recording_lock();
	snapshot_describe_site(*(uint32_t *)site);
	recording_unlock();
}

/* A function that began in its plain body may run on during a recording. */
static __attribute__((noinline)) bool
log_for_plain_code(const void *address, size_t size, uint32_t site)
{
	struct block block = {(uintptr_t)address, size, site};
	struct log_block record;

	if (recording.state != RECORDING_STARTED || self.is_on_slow_path ||
	    thread_is_shared())
		return false;
	if (!snapshot_has_site(block.site))
		slow_path(describe_site, &block.site);
	record = snapshot_record(block);
	log_append(&record, sizeof(record), false);
	return true;
}

/* Returns whether the trace has the change, or is about to. */
static inline bool
reaches_trace(const void *address, size_t size, uint32_t site, bool is_logged)
{
	if (recording.is_paused)
		return is_logged && self.stream != NULL &&
		    !self.stream->is_in_gap && self.stream->start != NULL;
	return is_logged || log_for_plain_code(address, size, site);
}

/* Lets the caller of a wrapper claim the block. */
static inline void
offer_block(const void *address, const struct abi_block_site *site)
{
	__mtcc_heap.unclaimed = site->site & ABI_SITE_IN_WRAPPER ?
	    (uintptr_t)address :
	    ABI_NO_BLOCK;
}

static inline uint32_t
known_number(const struct abi_block_site *site)
{
	return __atomic_load_n(&site->id, __ATOMIC_ACQUIRE);
}

/* Offers the block, and returns the site's number. */
static inline uint32_t
take_site(const void *address, struct abi_block_site *site)
{
	uint32_t number = known_number(site);

	offer_block(address, site);
	return number != 0 ? number : snapshot_number_site(site);
}

EXPORT void
__mtcc_claim(const void *address, struct abi_block_site *site)
{
	block_table_set_site((uintptr_t)address, take_site(address, site));
}

static __attribute__((noinline)) void
remember(const void *address, size_t size, struct abi_block_site *site,
    bool is_logged)
{
	uint32_t number = site != NULL ? take_site(address, site) : 0;

	block_table_add((uintptr_t)address, size, number,
	    reaches_trace(address, size, number, is_logged));
}

static __attribute__((noinline)) void
forget(const void *address, bool is_logged)
{
	block_table_remove(
	    (uintptr_t)address, reaches_trace(address, 0, 0, is_logged));
}

/* The case of a program that is standing by saves no registers here. */
EXPORT void
__mtcc_remember(const void *address, size_t size, struct abi_block_site *site,
    size_t is_logged)
{
	uint32_t number = 0;

	if (address == NULL || size == 0)
		return;
	if (is_logged || !recording.is_paused ||
	    (site != NULL && (number = known_number(site)) == 0)) {
		remember(address, size, site, is_logged);
		return;
	}
	if (site != NULL)
		offer_block(address, site);
	block_table_add_unlogged((uintptr_t)address, size, number);
}

EXPORT void
__mtcc_forget(const void *address, size_t is_logged)
{
	if (address == NULL)
		return;
	if (is_logged || !recording.is_paused)
		forget(address, is_logged);
	else
		block_table_remove_unlogged((uintptr_t)address);
}
