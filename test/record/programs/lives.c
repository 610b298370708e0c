/* Threads and processes that begin and end in every way. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>

#include "modes.h"

static WORKER(main_work);
static WORKER(other_work);
static WORKER(last_work);
static WORKER(turn_work);

static pthread_key_t key;
static pthread_barrier_t barrier;
static atomic_long turn;

static void
at_end(void *unused)
{
	last_work(2);
}

static void *
brief(void *unused)
{
	pthread_setspecific(key, &key);
	other_work(3);
	return NULL;
}

static void
one_by_one(void)
{
	pthread_key_create(&key, at_end);
	for (int i = 0; i < amount; i++)
		pthread_join(start_thread(brief), NULL);
}

static void *
in_crowd(void *unused)
{
	other_work(LONG_RUN / 10);
	pthread_barrier_wait(&barrier);
	return NULL;
}

static void
all_at_once(void)
{
	pthread_t threads[amount];

	pthread_barrier_init(&barrier, NULL, amount);
	for (int i = 0; i < amount; i++)
		threads[i] = start_thread(in_crowd);
	for (int i = 0; i < amount; i++)
		pthread_join(threads[i], NULL);
}

static NOINLINE void
wait_for_ever(void)
{
	other_work(3);
	for (;;)
		pause();
}

static void *
cancelled(void *unused)
{
	pthread_cleanup_push(at_end, NULL);
	wait_for_ever();
	pthread_cleanup_pop(0);
	return NULL;
}

static void
cancel(void)
{
	pthread_t thread = start_thread(cancelled);

	pthread_cancel(thread);
	pthread_join(thread, NULL);
}

static void *
survivor(void *unused)
{
	other_work(LONG_RUN);
	return NULL;
}

static void
main_leaves(void)
{
	start_thread(survivor);
	main_work(5);
	pthread_exit(NULL);
}

static void
take_turns(long own)
{
	for (; own < 2 * amount; own += 2) {
		while (turn != own)
			sched_yield();
		turn_work(1);
		turn++;
	}
}

static void *
second_player(void *unused)
{
	take_turns(1);
	return NULL;
}

static void
alternate(void)
{
	pthread_t thread = start_thread(second_player);

	take_turns(0);
	pthread_join(thread, NULL);
}

static void *
sleepy_player(void *unused)
{
	for (long own = 1; own < 2 * amount; own += 2) {
		do
			usleep(1000);
		while (turn != own);
		turn_work(1);
		turn++;
	}
	return NULL;
}

static __attribute__((noinline)) void
count_alone(void)
{
	static _Atomic long count;

	while (++count < 10000)
		continue;
}

/* This thread spins while the other sleeps, so it stops logging times. */
static void
outrun(void)
{
	pthread_t thread = start_thread(sleepy_player);

	for (long own = 0; own < 2 * amount; own += 2) {
		while (turn != own)
			continue;
		turn_work(1);
		turn++;
	}
	pthread_join(thread, NULL);
	count_alone();
}

static void *
forker(void *unused)
{
	pid_t child = fork();

	if (child == 0) {
		pthread_join(start_thread(survivor), NULL);
		last_work(2);
		exit(0);
	}
	await_success(child);
	return NULL;
}

static void
fork_in_thread(void)
{
	main_work(amount);
	pthread_join(start_thread(forker), NULL);
	main_work(5);
}

static void
on_fork_signal(int number)
{
	pid_t child = fork();

	if (child != 0)
		await_success(child);
	other_work(3);
}

static void
fork_in_handler(void)
{
	signal(SIGUSR1, on_fork_signal);
	raise(SIGUSR1);
	main_work(5);
}

static void
run_others(void)
{
	main_work(5);
	REQUIRE(system("true") == 0);
	REQUIRE(execl("/nonexistent", "none", (char *)NULL) == -1);
	main_work(5);
	if (amount != 0)
		raise(SIGKILL);
}

static int
cloned(void *unused)
{
	other_work(LONG_RUN / 10);
	return 0;
}

static void
clone_beside(void)
{
	static _Alignas(16) char stack[1 << 16];

	main_work(5);
	pid_t child = clone(cloned, stack + sizeof(stack),
	    SIGCHLD | (amount ? CLONE_VM : 0), NULL);

	turn_work(LONG_RUN / 10);
	await_success(child);
	last_work(7);
}

static void
at_quick_end(void)
{
	last_work(2);
}

static void
end_quickly(void)
{
	at_quick_exit(at_quick_end);
	quick_exit(0);
}

static void
become_daemon(void)
{
	main_work(5);
	REQUIRE(daemon(0, 1) == 0);
	last_work(2);
}

static void
reload(void)
{
	for (int i = 0; i < 4; i++) {
		void *library =
		    dlopen(i % 2 ? "./odd.so" : "./even.so", RTLD_NOW);

		((void (*)(long))dlsym(library, i % 2 ? "odd" : "even"))(i + 1);
		dlclose(library);
	}
}

static int
count_threads(void)
{
	DIR *directory = opendir("/proc/self/task");
	int count = 0;

	for (struct dirent *entry; (entry = readdir(directory)) != NULL;)
		count += entry->d_name[0] != '.';
	closedir(directory);
	return count;
}

static void
on_child(int number)
{
	_exit(98);
}

static void
look_around(void)
{
	int ends[2];
	char byte;

	signal(SIGCHLD, on_child);
	REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
	main_work(BUSY_RUN);
	close(ends[1]);
	REQUIRE(read(ends[0], &byte, 1) == 0);
	REQUIRE(dup(0) == ends[1]);
	REQUIRE(count_threads() == 1);
	REQUIRE(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
	usleep(300000);
	main_work(BUSY_RUN);
}

/* The recorder's compressor is the only child, if there is one. */
static void
signal_children(int number)
{
	FILE *list = fopen("/proc/thread-self/children", "r");
	int child;

	while (list != NULL && fscanf(list, "%d", &child) == 1)
		kill(child, number);
	if (list != NULL)
		fclose(list);
}

static void
lose_compressor(void)
{
	main_work(BUSY_RUN);
	signal_children(SIGKILL);
	main_work(BUSY_RUN / 2);
	signal_children(SIGSTOP);
	main_work(BUSY_RUN / 2);
}

static void
print_peak_memory(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];

	main_work(amount);
	while (fgets(line, sizeof(line), status) != NULL)
		if (strncmp(line, "VmHWM:", 6) == 0)
			printf("%ld\n", atol(line + 6));
}

MAIN_OF(MODE(one_by_one), MODE(all_at_once), MODE(cancel), MODE(main_leaves),
    MODE(alternate), MODE(outrun), MODE(fork_in_thread), MODE(fork_in_handler),
    MODE(run_others), MODE(clone_beside), MODE(end_quickly),
    MODE(become_daemon), MODE(reload), MODE(look_around), MODE(lose_compressor),
    MODE(print_peak_memory))
