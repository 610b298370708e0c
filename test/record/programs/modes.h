/* For programs that do one of several things, named by their argument. */
#ifndef MODES_H
#define MODES_H

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../lib/programs/work.h"

#define REQUIRE(condition)                                               \
	((condition) ?                                                   \
		(void)0 :                                                \
		(fprintf(stderr, "line %d: %s\n", __LINE__, #condition), \
		    _exit(99)))

/* Stores enough for the recorder to ask another core for help. */
#define BUSY_RUN (10L * LONG_RUN)

#define MODE(name) {#name, name}

/* The second argument, if there is one. */
static long amount __attribute__((unused));

struct mode {
	const char *name;
	void (*run)(void);
};

#define MAIN_OF(...)                                                   \
	int main(int argc, char **argv)                                \
	{                                                              \
		static const struct mode modes[] = {__VA_ARGS__, {0}}; \
		const struct mode *mode = modes;                       \
                                                                       \
		while (strcmp(mode->name, argv[1]) != 0)               \
			mode++;                                        \
		amount = argc > 2 ? atol(argv[2]) : 0;                 \
		mode->run();                                           \
		return 0;                                              \
	}

static inline pthread_t
start_thread(void *(*body)(void *))
{
	pthread_t thread;

	REQUIRE(pthread_create(&thread, NULL, body, NULL) == 0);
	return thread;
}

static inline void
await_success(pid_t child)
{
	int status;

	REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

#endif
