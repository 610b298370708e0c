/*
 * Functions that jump, start or end a process, or wait for a thread. A name is
 * looked for before any glob, and globs are tried in order.
 */
#include "libc_rows.h"

const struct libc_function libc_control[] = {
    {"setjmp _setjmp sigsetjmp __sigsetjmp llvm.eh.sjlj.setjmp",
	.effects = LIBC_SETS_JUMP | LIBC_OPAQUE},
    {"longjmp _longjmp siglongjmp", .effects = LIBC_JUMPS},
    {"__cxa_*throw* _Unwind_* _ZSt*throw_*",
	.effects = LIBC_THROWS | LIBC_OPAQUE},

    {"fork _Fork", "i:", .effects = LIBC_SPAWNS | LIBC_FORKS},
    {"forkpty", "i:", .effects = LIBC_SPAWNS | LIBC_FORKS | LIBC_OPAQUE},
    {"vfork clone __clone", .effects = LIBC_SPAWNS | LIBC_OPAQUE},
    {"exit", .effects = LIBC_EXITS},
    {"_exit _Exit quick_exit daemon", .effects = LIBC_EXITS_AT_ONCE},
    {"execl execle execlp execv execve execveat execvp execvpe fexecve",
	.effects = LIBC_EXECS | LIBC_OPAQUE},
    {"atexit at_quick_exit __cxa_atexit __cxa_thread_atexit", "i:p"},
    {"dlopen", "p:pi", {READS_STRING(1)}, .effects = LIBC_LOADS_CODE},
    {"dlsym", "p:pp", {READS_STRING(2)}},
    {"syscall", .effects = LIBC_SYSCALL | LIBC_WAITS | LIBC_OPAQUE},

    {"__cxa_guard_release __cxa_guard_abort", .effects = LIBC_OPAQUE},
    {"pthread_*lock* pthread_*wait pthread_*join* pthread_once pthread_create "
     "sem_*wait mtx_*lock cnd_*wait thrd_* call_once *sleep sched_yield pause "
     "sigsuspend sig*wait* __cxa_guard_acquire __atomic_* __kmpc_* GOMP_* "
     "omp_*lock MPI_* _ZNSt*thread4join* _ZNSt*condition_variable*wait* "
     "_ZNSt*futex* _ZNSt*mutex*lock* _ZNSt*atomic_wait*",
	.effects = LIBC_WAITS | LIBC_OPAQUE},

    {"*longjmp*", .effects = LIBC_JUMPS | LIBC_GUESSED | LIBC_OPAQUE},
    {"*context *switch* *swap* *transfer* *yield*",
	.effects = LIBC_SWITCHES_STACK | LIBC_GUESSED | LIBC_OPAQUE},
    {0}};
