/*
 * Each program here plays the scene that its first argument names. The suites
 * find lines by the words in their comments.
 */
#include <stdlib.h>
#include <string.h>

/* Keeps the optimiser from seeing across a function. */
#define OPAQUE __attribute__((noinline, weak))

struct scene {
	const char *name;
	long (*play)(long argument);
};

static inline int
play(const struct scene *scene, int argc, char **argv)
{
	while (strcmp(scene->name, argv[1]) != 0)
		scene++;
	scene->play(argc > 2 ? strtol(argv[2], NULL, 0) : 0);
	return 0;
}
