/* Child processes. A status is an exit code, or minus the fatal signal. */
#ifndef MTCC_PROCESS_H
#define MTCC_PROCESS_H

#include <sys/types.h>

#include <glib.h>

/* A field that is left zero is inherited. */
struct process_setup {
	int input, output, errors;
	char **environment;
};

/* Like fork(), but the child dies with the driver and a failure is fatal. */
pid_t process_fork(void);

pid_t process_start(GPtrArray *command, struct process_setup);
int process_wait(pid_t);
int process_run(GPtrArray *command, struct process_setup);

/* Ends a child whose work is no longer wanted. */
void process_cancel(pid_t);

#endif
