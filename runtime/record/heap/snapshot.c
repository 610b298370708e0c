#include "heap/snapshot.h"

#include <sys/param.h>

#include "file/catalog.h"
#include "file/output.h"
#include "log/buffer.h"
#include "state/control_page.h"
#include "state/settings.h"
#include "state/thread.h"

/*
 * The journal must cover a ring, in which an allocation or a free takes about
 * this many bytes.
 */
enum {
	RING_BYTES_PER_CHANGE = 16,
	JOURNAL_MIN = 1 << 12,
	JOURNAL_MAX = 1 << 20
};

struct site {
	struct abi_block_site *source; /* It may since have been unloaded. */
	uint32_t function, index;
	/* The number of the trace in which those two are valid. */
	_Atomic uint32_t trace;
};

static struct site sites[BLOCK_SITES_MAX];
static _Atomic uint32_t site_count;

/*
 * Each fork and each change of output begins a new trace, which has a number.
 */
static uint32_t forks, written_trace;

/* The part of the stream that is being filled. */
static struct {
	struct chunk head;
	uint8_t log[PACK_LOG_MAX];
} part;
static uint32_t part_size;
static uint64_t part_ticks;

static uint32_t
trace_number(void)
{
	return 1 + forks + recording.generation;
}

void
snapshot_start_remembering(void)
{
	if (control_page->switches.remembers_blocks)
		return;
	block_table_start(recording.state == RECORDING_STARTED);
	if (settings.ring != 0)
		block_table_keep_journal(
		    MAX(JOURNAL_MIN,
			MIN(JOURNAL_MAX,
			    settings.ring / RING_BYTES_PER_CHANGE)),
		    &rings_latest);
	SWITCH_SET(remembers_blocks, true);
}

void
snapshot_forget_parent(void)
{
	forks++;
	part_size = 0;
	rings_start = 0;
}

uint32_t
snapshot_number_site(struct abi_block_site *site)
{
	uint32_t number;

	if (site_count + 1 >= BLOCK_SITES_MAX)
		return 0;
	if ((number = ++site_count) >= BLOCK_SITES_MAX)
		return 0;
	sites[number].source = site;
	__atomic_store_n(&site->id, number, __ATOMIC_RELEASE);
	return number;
}

bool
snapshot_has_site(uint32_t number)
{
	return number == 0 || sites[number].trace == trace_number();
}

/* Two threads that race to number a site both get a number for it. */
static bool
is_loaded(const struct site *site, struct abi_block_site *copy)
{
	return sys_peek(copy, site->source, sizeof(*copy)) &&
	    copy->id < BLOCK_SITES_MAX &&
	    sites[copy->id].source == site->source;
}

void
snapshot_describe_site(uint32_t number)
{
	struct site *site = &sites[number];
	struct abi_block_site copy = {0};

	if (snapshot_has_site(number))
		return;
	site->function =
	    is_loaded(site, &copy) ? catalog_mention(copy.function) : 0;
	site->index = copy.site & ~ABI_SITE_IN_WRAPPER;
	site->trace = trace_number();
}

struct log_block
snapshot_record(struct block block)
{
	return (struct log_block){
	    .head = {TAG_RECORD, RECORD_BLOCK,
		sizeof(struct log_block) - sizeof(struct log_record)},
	    .function = sites[block.site].function,
	    .site = sites[block.site].index,
	    .address = block.address,
	    .size = block.size,
	};
}

static void
write_part(void)
{
	struct packed *packed = self.thread->packed;

	if (part_size == 0)
		return;
	part.head.sequence++;
	part.head.settled = part_size;
	chunk_pack(self.thread->packer, packed, &part.head, part_size,
	    arch_can_pack_rows());
	output_append(packed->chunk, packed->body);
	part_size = 0;
}

static void
put(const void *record, size_t size)
{
	__builtin_memcpy(part.log + part_size, record, size);
	part_size += size;
}

static void
add_block(struct block block)
{
	struct log_block record;

	snapshot_describe_site(block.site);
	record = snapshot_record(block);
	if (part_size + sizeof(record) > sizeof(part.log))
		write_part();
	if (part_size == 0)
		put(&(struct log_stamp){TAG_STAMP, part_ticks},
		    sizeof(struct log_stamp));
	put(&record, sizeof(record));
}

static void
begin_stream(void)
{
	part.head = (struct chunk){.size = sizeof(part.log),
	    .shallowest = 1,
	    .id = ++recording.streams,
	    .thread = 1};
}

static bool
is_wanted(void)
{
	return control_page->switches.remembers_blocks &&
	    recording.state == RECORDING_STARTED;
}

static bool
ring_has_wrapped(void)
{
	return rings_start != 0 && recording.output == OUTPUT_OWN;
}

void
snapshot_write(void)
{
	bool is_new_trace = written_trace != trace_number();

	if (!is_wanted() || ring_has_wrapped())
		return;
	if (is_new_trace)
		begin_stream();
	/* The first trace has had each change that was logged. */
	is_new_trace &= trace_number() != 1;
	written_trace = trace_number();
	part_ticks = arch_ticks();
	block_table_visit(is_new_trace, add_block);
	write_part();
}

void
snapshot_write_for_ring(void)
{
	static uint32_t ring_trace;

	if (!is_wanted() || !ring_has_wrapped() || ring_trace == trace_number())
		return;
	ring_trace = trace_number();
	begin_stream();
	part_ticks = MAX(rings_start, block_table_journal_start());
	block_table_visit_past(part_ticks, add_block);
	write_part();
}
