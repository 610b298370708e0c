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
    {"dlclose shmdt __cxa_begin_catch __cxa_free_exception", "?:p"},
    {"__dynamic_cast", "p:pppi"}, {"dlsym", "p:pp", {READS_STRING(2)}},
    {"syscall", .effects = LIBC_SYSCALL | LIBC_WAITS | LIBC_OPAQUE},

    {"close shutdown eventfd_write kill pthread_kill", "i:i",
	.effects = LIBC_WAKES},
    {"pthread_*lock* pthread_*wait pthread_*join* *sleep "
     "sigsuspend sig*wait* __atomic_* __kmpc_* GOMP_* "
     "MPI_* _ZNSt*condition_variable*wait* "
     "_ZNSt*futex* _ZNSt*mutex*lock* _ZNSt*atomic_wait*",
	.effects = LIBC_WAITS | LIBC_OPAQUE},

    {"*longjmp*", .effects = LIBC_JUMPS | LIBC_GUESSED | LIBC_OPAQUE},
    {"*context *switch* *swap* *transfer* *yield*",
	.effects = LIBC_SWITCHES_STACK | LIBC_GUESSED | LIBC_OPAQUE},
    {0}};
