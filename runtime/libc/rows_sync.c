/* Threads, locks and the like: pthreads, C11, the C++ library and OpenMP. */
#include <semaphore.h>

#include "libc_rows.h"

#define SYNC(role, ...) .sync = {LIBC_##role, __VA_ARGS__}
#define MUTEX .size = sizeof(pthread_mutex_t)
#define RWLOCK .size = sizeof(pthread_rwlock_t)
#define CONDITION .size = sizeof(pthread_cond_t)
#define SEMAPHORE .size = sizeof(sem_t)
#define TRIES .patience = LIBC_TRIES
#define TIMED .patience = LIBC_TIMES_OUT

const struct libc_function libc_sync[] = {
    /* The new thread may read its handle, so that is written first. */
    {"pthread_create thrd_create", "i:p", {WRITES_ONE(1, pthread_t)},
	SYNC(CREATES, 1), WAITS},
    {"_ZNSt6thread15_M_start_threadESt10unique_ptr*", "?:p",
	{WRITES_ONE(1, pthread_t)}, SYNC(CREATES, 1), WAITS},
    {"pthread_join", "i:ip", {FILLS(2, void *)}, SYNC(JOINS, 1), WAITS},
    {"thrd_join", "i:ip", {FILLS(2, int)}, SYNC(JOINS, 1), WAITS},
    {"pthread_tryjoin_np pthread_timedjoin_np pthread_clockjoin_np", "i:ip",
	{FILLS(2, void *)}, SYNC(JOINS, 1, TIMED), WAITS},
    {"_ZNSt6thread4joinEv _ZNSt3__16thread4joinEv", "?:p", SYNC(JOINS, 1),
	WAITS},
    {"pthread_detach thrd_detach pthread_exit thrd_exit pthread_setspecific "
     "tss_set _ZNSt6thread6detachEv _ZNSt6thread6_StateD2Ev",
	"?:"},
    {"pthread_setname_np", "i:ip", {READS_STRING(2)}},

    {"pthread_mutex_init mtx_init", "i:p", {FILLS(1, pthread_mutex_t)},
	SYNC(RESETS, 1, MUTEX)},
    {"pthread_rwlock_init", "i:p", {FILLS(1, pthread_rwlock_t)},
	SYNC(RESETS, 1, RWLOCK)},
    {"pthread_cond_init cnd_init", "i:p", {FILLS(1, pthread_cond_t)},
	SYNC(RESETS, 1, CONDITION)},
    {"_ZNSt18condition_variableC1Ev _ZNSt18condition_variableC2Ev", "?:p",
	{WRITES_ONE(1, pthread_cond_t)}, SYNC(RESETS, 1, CONDITION)},
    {"pthread_spin_init", "i:p", {FILLS(1, pthread_spinlock_t)},
	SYNC(RESETS, 1)},
    {"pthread_barrier_init", "i:p", {FILLS(1, pthread_barrier_t)},
	SYNC(RESETS, 1)},
    {"sem_init", "i:p", {FILLS(1, sem_t)}, SYNC(RESETS, 1, SEMAPHORE)},
    {"omp_init_lock omp_init_nest_lock", "?:p", {WRITES_ONE(1, void *)},
	SYNC(RESETS, 1)},
    {"pthread_mutex_destroy pthread_rwlock_destroy pthread_cond_destroy "
     "pthread_spin_destroy pthread_barrier_destroy mtx_destroy cnd_destroy "
     "sem_destroy omp_destroy_lock omp_destroy_nest_lock "
     "_ZNSt18condition_variableD1Ev _ZNSt18condition_variableD2Ev",
	"?:p", SYNC(RESETS, 1)},
    {"pthread_mutexattr_* pthread_condattr_init pthread_condattr_set* "
     "pthread_condattr_destroy pthread_attr_init pthread_attr_set* "
     "pthread_attr_destroy",
	"i:p", SYNC(UNRELATED)},
    {"pthread_mutexattr_gettype pthread_mutexattr_getpshared "
     "pthread_mutexattr_getrobust pthread_mutexattr_getprotocol "
     "pthread_mutexattr_getprioceiling",
	"i:pp", {FILLS(2, int)}},
    {"pthread_key_create tss_create", "i:p", {FILLS(1, pthread_key_t)}},

    {"pthread_mutex_lock mtx_lock", "i:p", SYNC(LOCKS, 1, MUTEX), WAITS},
    {"pthread_mutex_trylock mtx_trylock", "i:p", SYNC(LOCKS, 1, MUTEX, TRIES),
	WAITS},
    {"pthread_mutex_timedlock pthread_mutex_clocklock mtx_timedlock", "i:p",
	SYNC(LOCKS, 1, MUTEX, TIMED), WAITS},
    {"pthread_mutex_unlock mtx_unlock", "i:p", SYNC(UNLOCKS, 1, MUTEX)},
    {"_ZNSt3__15mutex4lockEv _ZNSt3__115recursive_mutex4lockEv", "?:p",
	SYNC(LOCKS, 1, MUTEX), WAITS},
    {"_ZNSt3__15mutex8try_lockEv _ZNSt3__115recursive_mutex8try_lockEv", "i:p",
	SYNC(LOCKS, 1, MUTEX, TRIES, .succeeds_with_true = true), WAITS},
    {"_ZNSt3__15mutex6unlockEv _ZNSt3__115recursive_mutex6unlockEv", "?:p",
	SYNC(UNLOCKS, 1, MUTEX)},
    {"pthread_spin_lock", "i:p", SYNC(LOCKS, 1), WAITS},
    {"pthread_spin_trylock", "i:p", SYNC(LOCKS, 1, TRIES), WAITS},
    {"pthread_spin_unlock", "i:p", SYNC(UNLOCKS, 1)},
    {"pthread_rwlock_wrlock", "i:p", SYNC(LOCKS, 1, RWLOCK), WAITS},
    {"pthread_rwlock_trywrlock", "i:p", SYNC(LOCKS, 1, RWLOCK, TRIES), WAITS},
    {"pthread_rwlock_timedwrlock pthread_rwlock_clockwrlock", "i:p",
	SYNC(LOCKS, 1, RWLOCK, TIMED), WAITS},
    {"pthread_rwlock_rdlock", "i:p", SYNC(READ_LOCKS, 1, RWLOCK), WAITS},
    {"pthread_rwlock_tryrdlock", "i:p", SYNC(READ_LOCKS, 1, RWLOCK, TRIES),
	WAITS},
    {"pthread_rwlock_timedrdlock pthread_rwlock_clockrdlock", "i:p",
	SYNC(READ_LOCKS, 1, RWLOCK, TIMED), WAITS},
    {"pthread_rwlock_unlock", "i:p", SYNC(UNLOCKS, 1, RWLOCK)},
    {"flockfile", "?:p", SYNC(LOCKS, 1), WAITS},
    {"ftrylockfile", "i:p", SYNC(LOCKS, 1, TRIES), WAITS},
    {"funlockfile", "?:p", SYNC(UNLOCKS, 1)},

    {"pthread_cond_wait cnd_wait", "i:pp",
	SYNC(AWAITS, 1, .mutex = 2, CONDITION), WAITS},
    {"pthread_cond_timedwait pthread_cond_clockwait cnd_timedwait", "i:pp",
	SYNC(AWAITS, 1, .mutex = 2, CONDITION, TIMED), WAITS},
    {"_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE "
     "_ZNSt3__118condition_variable4waitERNS_11unique_lockINS_5mutexEEE",
	"?:pp", SYNC(AWAITS, 1, .mutex = 2, .has_guard = true, CONDITION),
	WAITS},
    {"pthread_cond_signal pthread_cond_broadcast cnd_signal cnd_broadcast "
     "_ZNSt18condition_variable10notify_* _ZNSt3__118condition_variable10notify_*",
	"?:p", SYNC(SIGNALS, 1, CONDITION)},
    {"sem_post", "i:p", SYNC(SIGNALS, 1, SEMAPHORE)},
    {"sem_wait", "i:p", SYNC(AWAITS, 1, SEMAPHORE), WAITS},
    {"sem_trywait", "i:p", SYNC(AWAITS, 1, SEMAPHORE, TRIES), WAITS},
    {"sem_timedwait sem_clockwait", "i:p", SYNC(AWAITS, 1, SEMAPHORE, TIMED),
	WAITS},
    {"pthread_barrier_wait", "i:p", SYNC(MEETS, 1), WAITS},
    {"pthread_once call_once", "?:p", SYNC(RUNS_ONCE, 1), WAITS},
    {"__cxa_guard_acquire", "i:p", SYNC(ACQUIRES, 1), WAITS},
    {"__cxa_guard_release __cxa_guard_abort", "?:p", SYNC(RELEASES, 1)},
    {"sleep usleep sched_yield pthread_yield thrd_yield pause",
	"?:", SYNC(UNRELATED), WAITS},
    {"thrd_sleep", "i:pp", {FILLS(2, struct timespec)}, SYNC(UNRELATED), WAITS},

    {"__kmpc_fork_call __kmpc_fork_call_if __kmpc_fork_teams",
	"?:", SYNC(FORKS_TEAM), WAITS},
    {"__kmpc_barrier __kmpc_cancel_barrier", "?:", SYNC(MEETS), WAITS},
    {"__kmpc_critical __kmpc_critical_with_hint", "?:pip", SYNC(LOCKS, 3),
	WAITS},
    {"__kmpc_end_critical", "?:pip", SYNC(UNLOCKS, 3)},
    {"omp_set_lock omp_set_nest_lock", "?:p", SYNC(LOCKS, 1), WAITS},
    {"omp_test_lock omp_test_nest_lock", "i:p",
	SYNC(LOCKS, 1, TRIES, .succeeds_with_true = true), WAITS},
    {"omp_unset_lock omp_unset_nest_lock", "?:p", SYNC(UNLOCKS, 1)},
    /* The compiler has given these functions' results their first values. */
    {"__kmpc_for_static_* __kmpc_global_thread_num __kmpc_push_* __kmpc_single "
     "__kmpc_end_single __kmpc_master __kmpc_end_master __kmpc_masked "
     "__kmpc_end_masked __kmpc_dispatch_init_* __kmpc_dispatch_next_* "
     "__kmpc_dispatch_deinit",
	"?:", SYNC(UNRELATED)},
    {0}};
