#include "analysis/check/dispatch/callees.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <gnu/lib-names.h>

#include "analysis/check/site_facts.h"
#include "libc_table.h"

/* They write only to a stream, whose constructor counted as writing. */
static const char *const stream_outputs[] = {"_ZNSo*", "_ZStls*", "_ZSt4endl*",
    "_ZSt16__ostream_insert*", "_ZNKSt5ctype*", "_ZNSt*basic_ios*clear*",
    "_ZNSt8ios_base4Init*", NULL};

static const char *const standard_cxx[] = {"_ZSt*", "_ZNSt*", "_ZNKSt*",
    "_ZNS[aiods]*", "_ZNKS[aiods]*", "__cxa_*", "_Unwind_*", "__dynamic_cast",
    NULL};

/* These standard functions may synchronise, in ways that have no events. */
static const char *const synchronising[] = {"*thread*", "*future*", "*futex*",
    "*locker*", "*atomic*", "*mutex*", "*condition*", "*exception_ptr*",
    "aio_*", "lio_*", "timer_*", "sem*", "msg*", "mq_*", "clone*", "*context",
    NULL};

static const char *const harmless_to_threads[] = {"pthread_self",
    "pthread_equal", "pthread_getspecific", "thrd_current", "tss_get",
    "omp_get_*", "omp_set_num_*", "omp_in_*",
    "_ZNSt6thread20hardware_concurrencyEv", NULL};

static const char *const thread_exits[] = {
    "pthread_exit", "thrd_exit", "exit", NULL};

static const char *const character_outputs[] = {
    "putchar*", "putc*", "fputc*", "_ZNSolsE?", "_ZNSo9_M_insert*", NULL};

/* These may end another thread's wait, as may any output, to a pipe. */
static const char *const senders[] = {"epoll_ctl", "connect", "dup2", "dup3",
    "raise", "killpg", "tgkill", "*sigqueue", "alarm", "setitimer",
    "timer*_settime", NULL};

static const char *const deferred_releases[] = {
    "_ZNSt*_Make_ready6_M_setEv", "_ZNSt*make_ready_at_thread_exitEv", NULL};

static bool
matches(const char *name, const char *const *globs)
{
	for (; *globs != NULL; globs++)
		if (fnmatch(*globs, name, 0) == 0)
			return true;
	return false;
}

/* Most of the C library's functions take no pointer, and so have no row. */
static bool
is_in_c_library(const char *name)
{
	/* The search includes the libraries that this one depends on. */
	void *library = dlopen(LIBM_SO, RTLD_LAZY);
	bool is_found = library != NULL && dlsym(library, name) != NULL;

	if (library != NULL)
		dlclose(library);
	return is_found;
}

static bool
may_synchronise(const char *name, const struct libc_function *row)
{
	if (matches(name, harmless_to_threads))
		return false;
	if (row != NULL && !(row->effects & LIBC_GUESSED))
		return (row->effects & LIBC_OPAQUE) &&
		    (row->effects & LIBC_WAITS) &&
		    fnmatch("*sleep", name, 0) != 0 &&
		    fnmatch("__kmpc_*", name, 0) != 0;
	return matches(name, synchronising) ||
	    !(matches(name, standard_cxx) || is_in_c_library(name));
}

static bool
may_write(const struct mt_site *site, const struct libc_function *row)
{
	/* A trace of format 1 has no flows, and does not say what is handed. */
	if (site->owner->flow_count != 0 &&
	    !(site->effects & MT_HANDS_POINTERS))
		return row != NULL && (row->effects & LIBC_SYSCALL);
	if (!(site->owner->kinds & MT_TRACE_LIBC))
		return row == NULL || row->block.family == MT_NO_FAMILY;
	return (row == NULL || (row->effects & LIBC_OPAQUE)) &&
	    !matches(site->name, stream_outputs);
}

unsigned
callee_traits(const struct mt_site *site)
{
	const struct libc_function *row = libc_find(site->name);
	unsigned traits = CALLEE_KNOWN;

	if (site->owner == NULL)
		return traits;
	if (*site->name == '\0')
		traits |= CALLEE_IS_UNNAMED;
	if (matches(site->name, thread_exits))
		traits |= CALLEE_ENDS_THREAD;
	if (matches(site->name, deferred_releases))
		traits |= CALLEE_DEFERS_RELEASE;
	if ((row != NULL && (row->effects & LIBC_OUTPUTS)) ||
	    matches(site->name, senders) ||
	    matches(site->name, character_outputs) ||
	    matches(site->name, stream_outputs))
		traits |= CALLEE_SENDS;
	if (may_write(site, row))
		traits |= CALLEE_WRITES;
	if (may_synchronise(site->name, row))
		traits |= CALLEE_SYNCHRONISES;
	if ((row != NULL && row->prints != 0) ||
	    matches(site->name, character_outputs))
		traits |= CALLEE_PRINTS_ARGUMENTS;
	if (row != NULL &&
	    (row->block.family == MT_MALLOC || row->block.family == MT_NEW ||
		row->block.family == MT_NEW_ARRAY ||
		(row->effects & (LIBC_OUTPUTS | LIBC_EXITS))))
		traits |= CALLEE_USES_ARGUMENTS;
	return traits;
}
