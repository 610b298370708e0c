/* Runs one function on several threads. */
#ifndef BASE_WORKERS_H
#define BASE_WORKERS_H

/*
 * Calls `work` on up to `count` threads, the caller's among them, and waits for
 * them all. There are fewer if the system will not start so many.
 */
void workers_run(unsigned count, void *(*work)(void *), void *argument);

#endif
