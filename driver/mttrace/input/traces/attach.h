/* Records a window of a process that is already running: see control.h. */
#ifndef INPUT_ATTACH_H
#define INPUT_ATTACH_H

#include <stdint.h>
#include <sys/types.h>

/*
 * Returns the path of the new trace, which is in `directory`. An interrupt ends
 * the window early. Errors end our process.
 */
char *attach_record(pid_t, uint64_t nanoseconds, const char *directory);

#endif
