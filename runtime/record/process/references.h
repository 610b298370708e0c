/*
 * At exit, logs each word of memory that may point into an allocated block.
 * From those, mttrace tells a leak from a block that is still reachable.
 */
#ifndef RECORD_REFERENCES_H
#define RECORD_REFERENCES_H

/* Logs nothing if the process is larger than MTCC_LEAKS allows. */
void references_log(void);

#endif
