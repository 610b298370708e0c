/* Runs a program so that its processes record into one directory. */
#ifndef INPUT_LAUNCH_H
#define INPUT_LAUNCH_H

/*
 * Waits for it, and reports a failure on stderr. Its stdout goes to the
 * descriptor `output`. Returns its status as a shell gives it.
 */
int program_record(char **argv, const char *directory, int output);

#endif
