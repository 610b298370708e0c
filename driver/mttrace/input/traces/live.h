/*
 * Reads a program's trace while it runs, through shared memory. The first
 * traced process of the run is read in this way. Any others write ordinary
 * traces.
 */
#ifndef INPUT_LIVE_H
#define INPUT_LIVE_H

#include <stdbool.h>

#include "mttrace.h"

struct live;

/* Starts the program, with its stdout on our stderr. */
struct live *live_start(char **argv, const char *directory);

/*
 * Waits for the next round, and gives it to the reader. Returns false if that
 * was the last, or if no process was live: the run is then over, and its other
 * traces are in the directory. The struct live is freed then too.
 */
bool live_advance(struct live *, struct mt_reader *);

#endif
