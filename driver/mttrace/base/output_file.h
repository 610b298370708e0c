/*
 * Standard output and temporary files. A file given to -o is replaced only when
 * the output is complete, and temporary files are removed however we exit.
 */
#ifndef BASE_OUTPUT_FILE_H
#define BASE_OUTPUT_FILE_H

#include <glib.h>

/*
 * Sends stdout to a file that output_finish() will move to `path`. main()
 * calls this for -o, so only a command with a default path needs to.
 */
void output_redirect(const char *path);

/* Ends the process if a write to stdout has failed. */
void output_check(void);

/* Prints the text and empties it. */
void output_write(GString *);

/*
 * These print output of any length. Append to the text, and call
 * output_stream() often: it writes the text out once there is enough of it.
 */
GString *output_stream_begin(void);
void output_stream(GString *);
void output_stream_end(GString *);

/* Called by main() when a command has returned. */
void output_finish(void);

/* Returns a directory that is removed, with its files, when we exit. */
const char *temporary_directory(void);

#endif
