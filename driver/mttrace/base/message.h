/* What mttrace says on stderr. Control characters are shown as escapes. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#define EXIT_TROUBLE 2

/* Prints "mttrace: " and one line. */
__attribute__((format(printf, 1, 2))) void notice(const char *format, ...);

/* The same, then exits with EXIT_TROUBLE. Temporary files are removed. */
__attribute__((format(printf, 1, 2), noreturn)) void fail(
    const char *format, ...);

/* Shows a share from 0 to 1, on a terminal, once a job has proved slow. */
void progress_show(double share);
void progress_clear(void);
void progress_silence(void);

#endif
