/* The life of a traced process: its start, its threads, forks and its end. */
#ifndef RECORD_PROCESS_H
#define RECORD_PROCESS_H

/* The constructor, the child's fork handler, and the two destructors. */
void process_load(void);
void process_forked(void);
void process_end_thread(void);
void process_exit(void);

/*
 * These open the trace, unless that has been tried, and number the calling
 * thread. Call the first on the slow path, and the second off it.
 */
void process_start(void);
void process_ensure_started(void);

/* Makes any change of what is recorded that is due. Call it on the slow path.
 */
void process_steer(void);

/* Call it before making a process, which a helper must not stand in the way of.
 */
void process_will_spawn(void);

/* Call it when the thread runs on: what it gave notice of did not happen. */
void process_cancel_notices(void);

#endif
