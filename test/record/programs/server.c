/* Serves imaginary requests until it is ended, or for `amount` of them. */
#include <mtcc.h>
#include <signal.h>

#include "modes.h"

enum { ITEMS = 2000, LIFETIME = 60 };

struct item {
	struct item *next;
	long key;
	char padding[48];
};

static struct item *items;
static volatile long sum;

static WORKER(heavy);
static WORKER(light);

#ifdef WRAPPED
static void *volatile newest;

NOINLINE void *
allocate(size_t size)
{
	void *block = malloc(size);

	REQUIRE(block != NULL);
	return block;
}

NOINLINE void *
allocate_and_note(size_t size)
{
	void *block = allocate(size);

	newest = block;
	return block;
}
#else
#define allocate_and_note malloc
#endif

static NOINLINE void
make_items(void)
{
	for (int i = 0; i < ITEMS; i++) {
		struct item *item = allocate_and_note(sizeof(*item));

		*item = (struct item){.next = items, .key = i};
		items = item;
	}
}

/* Its blocks have the same addresses as the items will. */
static NOINLINE void
make_decoys(void)
{
	static void *volatile decoys[ITEMS];

	for (int i = 0; i < ITEMS; i++)
		decoys[i] = malloc(sizeof(struct item));
	for (int i = 0; i < ITEMS; i++)
		free(decoys[i]);
}

static NOINLINE void
walk_items(void)
{
	long keys = 0;

	for (const struct item *item = items; item != NULL; item = item->next)
		keys += item->key;
	sum = keys;
}

static NOINLINE void
handle_request(void)
{
	walk_items();
	heavy(3000);
	light(1000);
	KEEP_FRAME();
}

static void
get_ready(void)
{
	alarm(LIFETIME);
	make_decoys();
	make_items();
	dprintf(STDOUT_FILENO, "%d\n", getpid());
}

static void *
serve_slowly(void *unused)
{
	for (;;) {
		handle_request();
		usleep(2000);
	}
}

static void
serve(void)
{
	get_ready();
	serve_slowly(NULL);
}

static void
serve_with_threads(void)
{
	get_ready();
	start_thread(serve_slowly);
	serve_slowly(NULL);
}

/* The first thread is asleep when a window opens, and so runs second. */
static void
serve_late(void)
{
	get_ready();
	start_thread(serve_slowly);
	for (char c; read(STDIN_FILENO, &c, 1) == 1;)
		make_decoys();
}

static void
serve_in_child(void)
{
	if (fork() == 0)
		serve();
	wait(NULL);
}

/* It handles one request for each line of its input. */
static void
serve_lines(void)
{
	get_ready();
	for (char c; read(STDIN_FILENO, &c, 1) == 1;)
		handle_request();
}

static void
serve_some(void)
{
	get_ready();
	for (long i = 0; i < amount; i++)
		handle_request();
}

static void
resume_late(void)
{
	make_decoys();
	mtcc_pause();
	make_items();
	mtcc_resume();
	walk_items();
	KEEP_FRAME();
}

/* The items are freed, and their addresses reused, before the run ends. */
static void
free_at_last(void)
{
	serve_some();
	for (struct item *next; items != NULL; items = next) {
		next = items->next;
		free(items);
	}
	make_decoys();
	KEEP_FRAME();
}

MAIN_OF(MODE(serve), MODE(serve_with_threads), MODE(serve_in_child),
    MODE(serve_late), MODE(serve_lines), MODE(serve_some), MODE(resume_late),
    MODE(free_at_last))
