/* The recorder's ties to glibc. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/host.h"
#include "process/process.h"

/* For later keys, pthread_setspecific() calls the program's allocator. */
enum { PREALLOCATED_KEYS = 32 };

extern void *__libc_stack_end;
unsigned long __getauxval(unsigned long);

static char **given_arguments, **given_environment;
static pthread_key_t thread_key;
static bool has_thread_key;

/* The kernel puts the count, the arguments and the environment in a row. */
static char **
environment_after(long *count)
{
	return (char **)count + 1 + *count + 1;
}

static char **
arguments_before(char **environment)
{
	char **first = environment - 1;

	if ((void *)environment < __libc_stack_end)
		return NULL;
	while ((uintptr_t)first[-1] != (uintptr_t)(environment - 1 - first))
		first--;
	return first;
}

struct launch
host_launch(void)
{
	struct launch launch = {
	    .arguments = given_arguments,
	    .environment = given_environment,
	    .path = (const char *)__getauxval(AT_EXECFN),
	    .stack_start = __libc_stack_end,
	    .is_privileged = __getauxval(AT_SECURE) != 0,
	};

	if (launch.arguments == NULL) {
		launch.environment = __environ != NULL ?
		    __environ :
		    environment_after(__libc_stack_end);
		launch.arguments = arguments_before(launch.environment);
	}
	return launch;
}

/* Waits for the last round, since other keys' destructors may be traced. */
static void
on_thread_end(void *round)
{
	if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS)
		pthread_setspecific(thread_key, (char *)round + 1);
	else
		process_end_thread();
}

bool
host_watch_thread(void)
{
	if (!has_thread_key)
		has_thread_key =
		    pthread_key_create(&thread_key, on_thread_end) == 0;
	return has_thread_key && thread_key < PREALLOCATED_KEYS &&
	    pthread_setspecific(thread_key, (void *)1) == 0;
}

unsigned long
host_thread_handle(void)
{
	return pthread_self();
}

static void
on_load(int count, char **arguments, char **environment)
{
	(void)count;
	given_arguments = arguments;
	given_environment = environment;
	process_load();
	pthread_atfork(NULL, NULL, process_forked);
	at_quick_exit(process_exit);
}

/* In a static link, these come outside all of the program's own. */
__attribute__((used, section(".init_array.00000"))) static void (*first)(
    int, char **, char **) = on_load;
__attribute__((used, section(".fini_array.00000"))) static void (*last)(
    void) = process_exit;
