/*
 * Writes the table of blocks to the trace, as a stream of RECORD_BLOCKs that
 * has no frames. Call these on the slow path, with the recording locked, except
 * where it says otherwise.
 */
#ifndef RECORD_SNAPSHOT_H
#define RECORD_SNAPSHOT_H

#include "abi.h"
#include "heap/block_table.h"
#include "log.h"

/*
 * Tells the program's code to keep the table from now on. It may be called off
 * the slow path.
 */
void snapshot_start_remembering(void);

/* Writes what the present output lacks. Call it before recording resumes. */
void snapshot_write(void);

/* Writes the blocks that were live at the start of a ring that has wrapped. */
void snapshot_write_for_ring(void);

void snapshot_forget_parent(void);

/* The number of a site in the table, or 0 if unknown. It needs no lock. */
uint32_t snapshot_number_site(struct abi_block_site *);

/* Puts the site's function in the output, for snapshot_record(). */
void snapshot_describe_site(uint32_t number);

/* These two need no lock. */
bool snapshot_has_site(uint32_t number);
struct log_block snapshot_record(struct block);

#endif
