/* What mttrace says on stderr. Control characters are shown as escapes. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#define EXIT_TROUBLE 2

/* Prints "mttrace: " and one line. */
__attribute__((format(printf, 1, 2))) void notice(const char *format, ...);

/* Prints like notice(), removes temporary files, and exits with status 2. */
__attribute__((format(printf, 1, 2), noreturn)) void fail(
    const char *format, ...);

/* Fails for lack of memory, without allocating any. Any thread may call it. */
__attribute__((noreturn)) void out_of_memory(void);

/* Makes GLib's fatal errors, such as a thread that cannot start, exit with 2.
 */
void catch_library_errors(void);

/*
 * Shows how far a job has come, from 0 to 1. Nothing appears unless stderr is a
 * terminal and the job has already taken half a second.
 */
void progress_show(double share);
void progress_clear(void);
void progress_silence(void);

#endif
