/* The recorder's ties to glibc. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "abi.h"
#include "base/host.h"
#include "base/sys.h"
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

/* Before 2.35, glibc does not have this. */
#pragma weak _dl_find_object

bool
host_find_module(const void *address, struct module *module)
{
	struct dl_find_object found;
	const Elf64_Ehdr *head;

	if (_dl_find_object == NULL ||
	    _dl_find_object((void *)address, &found) != 0)
		return false;
	*module = (struct module){found.dlfo_link_map->l_name,
	    found.dlfo_link_map->l_addr, (const void *)__getauxval(AT_PHDR),
	    __getauxval(AT_PHNUM)};
	if (module->path[0] == '\0')
		return true;
	head = found.dlfo_map_start;
	module->segments = (const void *)((const char *)head + head->e_phoff);
	module->segment_count = head->e_phnum;
	return *(const uint32_t *)head == *(const uint32_t *)ELFMAG;
}

/*
 * glibc runs the destructors of keys in several rounds. This one acts in the
 * last, since the others may be traced code.
 */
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

/* Code that is not traced gives no notice that it will call these. */
INTERPOSE void
_exit(int status)
{
	__mtcc_notice(NOTICE_EXIT);
	for (;;)
		SYSCALL(SYS_exit_group, status);
}

INTERPOSE void
_Exit(int status)
{
	_exit(status);
}

static void
on_load(int count, char **arguments, char **environment)
{
	(void)count;
	given_arguments = arguments;
	given_environment = environment;
	process_load();
	pthread_atfork(process_will_spawn, NULL, process_forked);
	at_quick_exit(process_exit);
}

/*
 * In a static link, these run before all the program's constructors and after
 * all its destructors.
 */
__attribute__((used, section(".init_array.00000"))) static void (*first)(
    int, char **, char **) = on_load;
__attribute__((used, section(".fini_array.00000"))) static void (*last)(
    void) = process_exit;

bool
host_has_one_thread(void)
{
	return __libc_single_threaded;
}
