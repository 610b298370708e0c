/* The two runs of a command that compares. Errors end the process. */
#ifndef INPUT_RUN_PAIR_H
#define INPUT_RUN_PAIR_H

#include "input/session.h"

struct run_pair {
	struct session *sessions[2];
	const char *names[2];  /* What the user called them. */
	struct request second; /* Its session refers to it. */
};

/* Opens two traces or directories, or one and a program to run. */
void run_pair_open(
    struct run_pair *, const struct request *, const char *command);
void run_pair_close(struct run_pair *);

#endif
