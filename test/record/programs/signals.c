/* Signals that are handled, left by a jump, or fatal. */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "modes.h"

static WORKER(main_work);
static WORKER(outer_work);
static WORKER(inner_work);

static sigjmp_buf escape;
static volatile sig_atomic_t ticks;
static int *volatile target = (int *)0x1230;

static void
handle(int number, void (*handler)(int), int flags)
{
	struct sigaction action = {.sa_handler = handler, .sa_flags = flags};

	REQUIRE(sigaction(number, &action, NULL) == 0);
}

static void
tick_every(int microseconds)
{
	struct itimerval timer = {{0, microseconds}, {0, microseconds}};

	setitimer(ITIMER_REAL, &timer, NULL);
}

static void
on_inner(int number)
{
	inner_work(3);
}

static void
on_outer(int number)
{
	outer_work(1);
	raise(SIGUSR2);
	outer_work(LONG_RUN / 10);
}

static void
nest(void)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
	handle(SIGUSR1, on_outer, SA_ONSTACK);
	handle(SIGUSR2, on_inner, 0);
	for (int i = 0; i < 2; i++) {
		raise(SIGUSR1);
		main_work(5);
	}
}

static void
on_escape(int number)
{
	inner_work(2);
	ticks++;
	siglongjmp(escape, 1);
}

static NOINLINE void
endless(void)
{
	for (;;)
		main_work(50);
}

/* Each signal lands at a random place in the code or in the recorder. */
static void
jump_out(void)
{
	handle(SIGALRM, on_escape, 0);
	sigsetjmp(escape, 1);
	if (ticks < amount) {
		setitimer(ITIMER_REAL,
		    &(struct itimerval){.it_value.tv_usec = 20 + ticks % 100},
		    NULL);
		endless();
	}
	outer_work(7);
}

static void
on_tick(int number)
{
	inner_work(3);
	__atomic_add_fetch(&ticks, 1, __ATOMIC_RELAXED);
}

static void *
work_long(void *unused)
{
	for (int i = 0; i < 1000; i++)
		main_work(100);
	return NULL;
}

static void
storm(void)
{
	handle(SIGALRM, on_tick, SA_RESTART);
	tick_every(100);
	for (int i = 0; i < amount; i++) {
		pthread_t thread = start_thread(work_long);

		work_long(NULL);
		pthread_join(thread, NULL);
	}
	tick_every(0);
	handle(SIGALRM, SIG_IGN, 0);
	printf("%d\n", ticks);
}

static void
on_protected(int number)
{
	inner_work(1);
	mprotect(target, 1, PROT_WRITE);
}

static NOINLINE void
poke(void)
{
	*target = 1;
}

static void
repair(void)
{
	target = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	handle(SIGSEGV, on_protected, 0);
	poke();
	main_work(5);
}

static void *
fault_here(void *unused)
{
	main_work(5);
	poke();
	return NULL;
}

static void
fault_in_thread(void)
{
	pthread_join(start_thread(fault_here), NULL);
}

static void
on_last_words(int number)
{
	inner_work(3);
	raise(number);
}

static void
fault_and_report(void)
{
	handle(SIGSEGV, on_last_words, SA_RESETHAND | SA_NODEFER);
	fault_here(NULL);
}

static NOINLINE void
descend(long depth)
{
	if (depth != 0)
		descend(depth + 1);
	KEEP_FRAME();
}

static void
overflow(void)
{
	descend(amount + 1);
}

static void
send_self(void)
{
	main_work(5);
	kill(getpid(), amount);
}

static void
show_all(void)
{
	stack_t stack;

	for (int number = 1; number < NSIG; number++) {
		struct sigaction action = {0};
		int result = sigaction(number, NULL, &action);

		printf("%d: %d %d %d %d %x\n", number, result,
		    action.sa_handler == SIG_DFL, action.sa_handler == SIG_IGN,
		    action.sa_handler == on_inner, action.sa_flags);
	}
	sigaltstack(NULL, &stack);
	printf("stack: %d %zu\n", stack.ss_flags, stack.ss_size);
}

static void
show(void)
{
	show_all();
	REQUIRE(signal(SIGINT, on_inner) == SIG_DFL);
	handle(SIGTERM, on_inner, SA_RESETHAND);
	handle(SIGSEGV, on_inner, SA_ONSTACK | SA_NODEFER);
	handle(SIGPIPE, SIG_IGN, 0);
	show_all();
	raise(SIGTERM);
	REQUIRE(signal(SIGINT, SIG_DFL) == on_inner);
	show_all();
}

MAIN_OF(MODE(nest), MODE(jump_out), MODE(storm), MODE(repair),
    MODE(fault_in_thread), MODE(fault_and_report), MODE(overflow),
    MODE(send_self), MODE(show))
