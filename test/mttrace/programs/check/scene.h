/*
 * A scene is a mistake, and its sound twin, in one function. `wrong` chooses
 * between them. The line that should be blamed has the scene's name in a
 * comment, beside it or above it. With no arguments, a program lists its scenes
 * and their problems.
 */
#ifndef SCENE_H
#define SCENE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

#define SCENE(name, problem)                                      \
	static void name(void);                                   \
	__attribute__((constructor)) static void add_##name(void) \
	{                                                         \
		add_scene(#name, problem, name);                  \
	}                                                         \
	APART static void name(void)

static struct scene {
	const char *name, *problem;
	void (*run)(void);
} scenes[128];
static size_t scene_count;

static volatile int wrong;
static volatile long sink;
static void *volatile escaped;

static void
add_scene(const char *name, const char *problem, void (*run)(void))
{
	struct scene scene = {name, problem, run};

	scenes[scene_count++] = scene;
}

/* The optimiser must assume that the memory is used, and has changed. */
APART __attribute__((optnone)) static void
keep(const volatile void *memory)
{
	escaped = (void *)memory;
	escaped = NULL;
}

/* Valgrind starts slowly, so "each" gives every scene a child of one run. */
static int
is_chosen(const struct scene *scene, const char *choice)
{
	if (strcmp(choice, "each") != 0)
		return strcmp(choice, scene->name) == 0;
	fprintf(stderr, "scene %s\n", scene->name);
	if (fork() == 0)
		return 1;
	wait(NULL);
	return 0;
}

int
main(int argc, char **argv)
{
	wrong = argc == 3 && strcmp(argv[2], "wrong") == 0;
	for (size_t i = 0; i < scene_count; i++) {
		if (argc == 1) {
			printf("%s %s\n", scenes[i].name, scenes[i].problem);
		} else if (is_chosen(&scenes[i], argv[1])) {
			scenes[i].run();
			break;
		}
	}
	return 0;
}

#endif
