/*
 * The heap blocks that are live. The recorder keeps this table whenever the
 * trace may lack their allocations: under a pause, a ring or sampling.
 *
 * It is shadow memory, with a word for each 16 bytes of the heap in which a
 * small block may start, and one for each 4 KiB in which a large one may. That
 * needs no lock, and has the same locality as the program's allocator.
 *
 * A change is `logged` if the trace has an event for it. The rest are kept
 * until block_table_visit() hands them over.
 */
#ifndef RECORD_BLOCK_TABLE_H
#define RECORD_BLOCK_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#define BLOCK_SITES_MAX 65536

struct block {
	uint64_t address, size; /* The size is 0 if it has been freed. */
	uint32_t site;
};

/* `is_partial` says that the trace already has blocks that the table lacks. */
void block_table_start(bool is_partial);

/* A block replaces one at the same address. Those inside it go with it. */
void block_table_add(
    uint64_t address, uint64_t size, uint32_t site, bool is_logged);
void block_table_remove(uint64_t address, bool is_logged);

/*
 * The same for a change that is not logged. A standby program calls these at
 * every allocation, so they have a short path for small blocks.
 */
void block_table_add_unlogged(uint64_t address, uint64_t size, uint32_t site);
void block_table_remove_unlogged(uint64_t address);

/* Gives a block another site. A trace that has the block keeps the old one. */
void block_table_set_site(uint64_t address, uint32_t site);

/*
 * Visits the changes that the trace lacks, or every block if `is_new_trace`.
 * Frees come first, and a block comes before those that were carved from it.
 */
void block_table_visit(bool is_new_trace, void (*visit)(struct block));

/* Keeps the last so many changes, with the time that `clock` then shows. */
void block_table_keep_journal(uint64_t count, const _Atomic uint64_t *clock);

/* The time from which the journal is whole. */
uint64_t block_table_journal_start(void);

/* Visits the blocks that were live at a time which the journal covers. */
void block_table_visit_past(uint64_t time, void (*visit)(struct block));

#endif
