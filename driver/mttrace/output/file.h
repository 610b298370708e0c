/* Output that is whole or absent, and temporary files that never stay. */
#ifndef OUTPUT_FILE_H
#define OUTPUT_FILE_H

/*
 * Sends stdout to a file that output_finish() will move to `path`. main()
 * calls this for -o, so only a command with a default path needs to.
 */
void output_redirect(const char *path);

/* Ends the process if stdout has failed. For commands that print much. */
void output_check(void);

/* Called by main() when a command has returned. */
void output_finish(void);

/* Makes a directory that goes, with its files, however the process ends. */
const char *temporary_directory(void);

#endif
