/* Short runs for the debugger. The first argument chooses one. */
#include <mtcc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct order {
	int quantity, price;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_begun;

static long counter, tally;
static volatile sig_atomic_t caught;

/* These are not static, so that the optimiser keeps them. */
struct order shelf;
int list_price = 200;

/* This file is built with a rule that leaves this function untraced. */
static __attribute__((noinline)) void
untraced_write(int *where)
{
	*where = 99;
}

static void *
count(void *argument)
{
	long step = (long)argument;

	pthread_barrier_wait(&all_begun);
	for (int i = 0; i < 3; i++) {
		pthread_mutex_lock(&lock);
		counter += step; /* add */
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

static void
threads(void)
{
	pthread_t workers[2];

	pthread_barrier_init(&all_begun, NULL, 3);
	for (long n = 0; n < 2; n++)
		pthread_create(&workers[n], NULL, count, (void *)(1 + 99 * n));
	pthread_barrier_wait(&all_begun);
	for (int n = 0; n < 2; n++)
		pthread_join(workers[n], NULL);
	printf("%ld\n", counter); /* joined */
}

static __attribute__((noinline)) int
discounted(int price, int percent)
{
	return price - price * percent / 100; /* discount */
}

static void *
stock(void *quantity)
{
	struct order order = {*(int *)quantity, 0};

	order.price = discounted(list_price, 15); /* price */
	memcpy(&shelf, &order, sizeof(order));	  /* shelve */
	return NULL;
}

static void
bill(void)
{
	pthread_t clerk;
	int quantity = 3;

	pthread_create(&clerk, NULL, stock, &quantity);
	pthread_join(clerk, NULL);
	int total = shelf.quantity * shelf.price | 1; /* multiply */

	printf("%d\n", total); /* billed */
}

static void
handle(int number)
{
	caught = number; /* handle */
}

static void
interrupted(void)
{
	int before = 41;

	signal(SIGUSR1, handle);
	raise(SIGUSR1);			 /* raise */
	printf("%d\n", before + caught); /* resumed */
}

static int
crash(int depth, int **slot)
{
	if (depth == 0)
		return **slot; /* fault */
	if (depth == 2)
		*slot = NULL; /* spoil */
	return crash(depth - 1, slot) + 1;
}

static void
unseen(void)
{
	int *block = malloc(2 * sizeof(int)), local = 1;

	block[0] = 5;
	untraced_write(&local); /* before untraced */
	untraced_write(block);
	tally = 7; /* after untraced */
	mtcc_pause();
	tally = 8;
	mtcc_resume();
	local++; /* after gap */
	free(block);
}

static void
misuse(void)
{
	int *block = calloc(4, sizeof(int));

	free(block);	  /* release */
	tally = block[1]; /* NOLINT: misuse */
}

static void
grow(void)
{
	void *(*volatile resize)(void *, size_t) = realloc;
	int *block = malloc(1000 * sizeof(int));

	block[900] = 7; /* plant */
	block = resize(block, 1 << 20);
	free(block); /* grown */
}

static void
spin(long turns)
{
	static long cells[1024];
	long early = 12345;

	for (long turn = 0; turn < turns; turn++) {
		tally = tally * 31 + turn; /* spin */
		cells[turn % 1024] = tally;
	}
	printf("%ld\n", early + cells[0]); /* spun */
}

/* A long stretch that uses none of the caller's memory follows each write. */
static void
distant(long turns)
{
	int *block = calloc(2, sizeof(int)), *freed = malloc(sizeof(int));
	int kept = 1, unset;
	char *word = calloc(64, 1);

	memcpy(word, "ab\0d\0f", 7);
	*freed = 4;
	spin(turns);
	block[1] = 2; /* far block */
	spin(turns);
	kept = 3; /* far local */
	spin(turns);
	free(freed);
	spin(turns);
	word[2] = 'c';
	unset = *(volatile int *)NULL; /* NOLINT: far fault */
	printf("%d\n", kept + unset + block[1]);
}

int
main(int argc, char **argv)
{
	int target = 1, *pointer = &target;

	if (strcmp(argv[1], "threads") == 0)
		threads();
	else if (strcmp(argv[1], "bill") == 0)
		bill();
	else if (strcmp(argv[1], "signal") == 0)
		interrupted();
	else if (strcmp(argv[1], "crash") == 0)
		return crash(3, &pointer);
	else if (strcmp(argv[1], "unseen") == 0)
		unseen();
	else if (strcmp(argv[1], "misuse") == 0)
		misuse();
	else if (strcmp(argv[1], "grow") == 0)
		grow();
	else if (strcmp(argv[1], "distant") == 0)
		distant(atol(argv[2]));
	else if (argc > 2)
		spin(atol(argv[2]));
	return 0;
}
