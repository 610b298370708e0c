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
 * thread. Call process_start() on the slow path, and process_ensure_started()
 * off it.
 */
void process_start(void);
void process_ensure_started(void);

/*
 * Pauses, resumes or changes the output, if that is due. Call it on the slow
 * path.
 */
void process_reschedule(void);

/*
 * Call it before the program makes a process. It stops the helpers if they
 * could make that exceed RLIMIT_NPROC.
 */
void process_will_spawn(void);

/*
 * Call it when a thread runs on after it announced an exit, an exec or an
 * abort. It removes those marks from the trace.
 */
void process_cancel_notices(void);

#endif
