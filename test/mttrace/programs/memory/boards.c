/*
 * usage: boards inherited|by-name|private
 * A parent and its child count their steps side by side, in a mapping that they
 * come by in one of three ways.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, STEPS = 1000 };

struct board {
	volatile long parent_steps, child_steps;
};

static volatile long own_steps;

static struct board *
map(int flags, int file)
{
	return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, flags, file, 0);
}

int
main(int argc, char **argv)
{
	const char *how = argv[argc - 1];
	struct board *board = map(MAP_ANONYMOUS |
		(strcmp(how, "inherited") == 0 ? MAP_SHARED : MAP_PRIVATE),
	    -1);
	int file = open("board", O_RDWR | O_CREAT, 0600);
	pid_t child = ftruncate(file, PAGE) == 0 ? fork() : -1;

	if (strcmp(how, "by-name") == 0) {
		/* The child's extra mapping gives the file another address. */
		if (child == 0)
			board = map(MAP_ANONYMOUS | MAP_PRIVATE, -1);
		board = board != MAP_FAILED ? map(MAP_SHARED, file) : NULL;
	}
	for (int n = 0; n < STEPS && child == 0; n++, own_steps++)
		board->child_steps++;
	for (int n = 0; n < STEPS && child != 0; n++, own_steps++)
		board->parent_steps++;
	wait(NULL);
	return child == -1;
}
