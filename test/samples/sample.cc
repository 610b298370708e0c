// Does a little of all that a trace can hold. With an argument, it crashes.
#include <mtcc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define KEPT __attribute__((noinline))

struct node {
	int key;
	double weight;
	node *next;
};

static node nodes[16];
static volatile int sink;
static jmp_buf back;
static ucontext_t outer, inner;

KEPT static int
walk(const node *first)
{
	int sum = 0;

	for (; first != nullptr; first = first->next)
		sum += first->key % 3 != 0 ? first->key : (int)first->weight;
	return sum;
}

KEPT static void
dispatch(const char *code)
{
	static void *const targets[] = {&&stop, &&up, &&down};

	goto *targets[*code++ - '0'];
up:
	sink = sink + 1;
	goto *targets[*code++ - '0'];
down:
	sink = sink - 1;
	goto *targets[*code++ - '0'];
stop:;
}

KEPT static void
escape(int how)
{
	if (how == 0)
		throw how;
	longjmp(back, 1);
}

static void
coroutine()
{
	for (;;) {
		sink = 7;
		swapcontext(&inner, &outer);
	}
}

KEPT static void
switch_stacks()
{
	static char stack[1 << 16];

	getcontext(&inner);
	inner.uc_stack = {stack, 0, sizeof stack};
	makecontext(&inner, coroutine, 0);
	swapcontext(&outer, &inner);
	swapcontext(&outer, &inner);
}

KEPT static void
leave_abruptly()
{
	try {
		escape(sink * 0);
	} catch (int) {
		sink = 1;
	}
	if (setjmp(back) == 0)
		escape(1);
}

static void *
worker(void *name)
{
	char *copy = strdup((const char *)name);

	__atomic_fetch_add(&sink, (int)strlen(copy), __ATOMIC_SEQ_CST);
	free(copy);
	return nullptr;
}

static void
handler(int number)
{
	sink = number;
}

int
main(int argc, char **argv)
{
	pthread_t thread;

	for (int i = 0; i < 16; i++)
		nodes[i] = {
		    i * argc, i / 2.0, i < 15 ? &nodes[i + 1] : nullptr};
	for (int i = 0; i < ROUNDS; i++)
		sink = walk(&nodes[sink & 7]);
	mtcc_mark("walked");
	dispatch(argc > 2 ? argv[2] : "112120");
	leave_abruptly();
	switch_stacks();
	mtcc_pause();
	sink = 2;
	mtcc_resume();
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	pthread_create(&thread, nullptr, worker, argv[0]);
	pthread_join(thread, nullptr);
	if (argc > 1)
		nodes[3].next = (node *)0x40;
	sink = walk(nodes);
	return 0;
}
