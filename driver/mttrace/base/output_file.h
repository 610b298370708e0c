/* Output that is whole or absent, and temporary files that never stay. */
#ifndef BASE_OUTPUT_FILE_H
#define BASE_OUTPUT_FILE_H

#include <glib.h>

/*
 * Sends stdout to a file that output_finish() will move to `path`. main()
 * calls this for -o, so only a command with a default path needs to.
 */
void output_redirect(const char *path);

/* Ends the process if stdout has failed. For commands that print much. */
void output_check(void);

/* Prints the text and empties it. */
void output_write(GString *);

/* For output of any length: append to the text, and offer it now and then. */
GString *output_stream_begin(void);
void output_stream(GString *);
void output_stream_end(GString *);

/* Called by main() when a command has returned. */
void output_finish(void);

/* Makes a directory that goes, with its files, however the process ends. */
const char *temporary_directory(void);

#endif
