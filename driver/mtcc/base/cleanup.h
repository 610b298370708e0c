/* Removes children and temporary files when the driver exits or is killed. */
#ifndef MTCC_CLEANUP_H
#define MTCC_CLEANUP_H

#include <sys/types.h>

void cleanup_install(void);

/* A private directory for plain files, or NULL if TMPDIR allows none. */
const char *cleanup_directory(void);

/* A new name in that directory. Exits if there is no directory. */
const char *cleanup_new_file(void);

void cleanup_add_child(pid_t);
void cleanup_forget_child(pid_t);

/* Names the file that is being written now, or NULL. */
void cleanup_set_output(const char *path);

/* Forgets all of the above, which a new child process must not remove. */
void cleanup_reset(void);

#endif
