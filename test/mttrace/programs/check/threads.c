/* Races, inverted lock orders and deadlocks. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <threads.h>
#include <unistd.h>

#include "scene.h"

#define RELAXED memory_order_relaxed
#define UNLESS_WRONG(call) (wrong ? 0 : (call))

static pthread_mutex_t locks[3] = {PTHREAD_MUTEX_INITIALIZER,
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;
static atomic_int turn, flag;
static long data, is_ready;
static long *block;
static int ends[2];

/* Relaxed atomics fix the schedule, but order nothing. */
static void
await_turn(int number)
{
	while (atomic_load_explicit(&turn, RELAXED) < number)
		usleep(200);
}

static void
end_turn(void)
{
	atomic_fetch_add_explicit(&turn, 1, RELAXED);
}

static void
run_threads(void *(*body)(void *), long count)
{
	pthread_t threads[3];

	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, body, (void *)i);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

/* Each thread runs the body with its number, after the one before it. */
#define IN_TURN(name, problem, count)              \
	static void name##_body(long me);          \
	static void *name##_thread(void *me)       \
	{                                          \
		await_turn((long)me);              \
		name##_body((long)me);             \
		end_turn();                        \
		await_turn(count);                 \
		return NULL;                       \
	}                                          \
	SCENE(name, problem)                       \
	{                                          \
		prepare();                         \
		run_threads(name##_thread, count); \
	}                                          \
	APART static void name##_body(long me)

static void
prepare(void)
{
	keep(&data);
	block = calloc(4, sizeof(*block));
	sem_init(&semaphore, 0, 0);
	sink = pipe(ends);
}

static void
lock_both(int first, int second)
{
	pthread_mutex_lock(&locks[first]);
	/* order_two order_three order_gate */
	/* order_try */
	pthread_mutex_lock(&locks[second]);
	pthread_mutex_unlock(&locks[second]);
	pthread_mutex_unlock(&locks[first]);
}

IN_TURN(race_counter, "race", 2)
{
	UNLESS_WRONG(pthread_mutex_lock(locks));
	data += me + 1; /* race_counter */
	UNLESS_WRONG(pthread_mutex_unlock(locks));
}

IN_TURN(race_other_lock, "race", 2)
{
	pthread_mutex_lock(&locks[wrong * me]);
	block[1]++; /* race_other_lock */
	pthread_mutex_unlock(&locks[wrong * me]);
}

IN_TURN(race_read_lock, "race", 2)
{
	static int (*volatile lock)(pthread_rwlock_t *) = pthread_rwlock_wrlock;

	if (wrong)
		pthread_rwlock_rdlock(&rwlock);
	else
		lock(&rwlock);
	data += me + 1; /* race_read_lock */
	pthread_rwlock_unlock(&rwlock);
}

IN_TURN(race_neighbours, "race", 2)
{
	((char *)block)[wrong ? 0 : me] = 1; /* race_neighbours */
}

struct bits {
	unsigned a : 1, b : 1, : 0, c : 1;
};

APART static void
set_b(struct bits *bits)
{
	bits->b = 1; /* race_bit_fields */
}

IN_TURN(race_bit_fields, "race", 2)
{
	struct bits *bits = (struct bits *)block;

	if (me == 0)
		bits->a = 1;
	else if (wrong)
		set_b(bits);
	else
		bits->c = 1;
}

IN_TURN(race_memset, "race", 2)
{
	/* race_memset */
	memset(block + 2 * me, 0, 16 + 8 * (wrong && me == 0));
}

IN_TURN(race_with_free, "race", 2)
{
	UNLESS_WRONG(pthread_mutex_lock(locks));
	if (me == 0)
		block[0] = 1;
	else
		free(block); /* race_with_free */
	UNLESS_WRONG(pthread_mutex_unlock(locks));
}

IN_TURN(race_relaxed_flag, "race", 2)
{
	if (me == 0) {
		data = 1;
		atomic_store_explicit(
		    &flag, 1, wrong ? RELAXED : memory_order_release);
	} else if (atomic_load_explicit(&flag, memory_order_acquire)) {
		sink = data; /* race_relaxed_flag */
	}
}

IN_TURN(race_missing_fence, "race", 2)
{
	if (me == 0) {
		data = 1;
		atomic_thread_fence(memory_order_release);
		atomic_store_explicit(&flag, 1, RELAXED);
	} else if (atomic_load_explicit(&flag, RELAXED)) {
		if (!wrong)
			atomic_thread_fence(memory_order_acquire);
		sink = data; /* race_missing_fence */
	}
}

IN_TURN(race_spin_lock, "race", 2)
{
	while (atomic_exchange_explicit(&flag, 1, memory_order_acquire))
		continue;
	data += me + 1; /* race_spin_lock */
	atomic_store_explicit(&flag, 0, wrong ? RELAXED : memory_order_release);
}

IN_TURN(race_atomic_and_plain, "race", 2)
{
	if (me == 1 && wrong)
		data = 5; /* race_atomic_and_plain */
	else
		__atomic_fetch_add(&data, 1, __ATOMIC_RELAXED);
}

IN_TURN(race_volatile, "race", 2)
{
	static volatile int is_done;

	if (wrong || me == 0)
		is_done = 1; /* race_volatile */
}

IN_TURN(race_semaphore, "race", 2)
{
	if (me == 1)
		UNLESS_WRONG(sem_wait(&semaphore));
	data++; /* race_semaphore */
	sem_post(&semaphore);
}

IN_TURN(race_pipe, "race", 2)
{
	char byte = 0;

	if (me == 1 && !wrong && read(ends[0], &byte, 1) != 1)
		return;
	data++; /* race_pipe */
	if (write(ends[1], &byte, 1) != 1)
		abort();
}

IN_TURN(race_despite_printing, "race", 2)
{
	printf("thread %ld begins\n", me);
	free(strdup("the heap has locks of its own"));
	block[wrong ? 0 : me]++; /* race_despite_printing */
	printf("thread %ld ends\n", me);
	fflush(stdout);
}

static void
initialise(void)
{
	data = 1;
}

IN_TURN(race_lazy_start, "race", 2)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!wrong)
		pthread_once(&once, initialise);
	else if (data == 0) /* race_lazy_start */
		initialise();
	block[me] = data; /* race_lazy_start */
}

IN_TURN(race_long_ago, "race", 2)
{
	if (wrong || me == 0)
		data++; /* race_long_ago */
	for (int i = 0; me == 0 && i < 100000; i++)
		((volatile long *)block)[i % 4]++;
}

IN_TURN(race_among_readers, "race", 3)
{
	if (me < 2 || !wrong)
		block[me] = data;
	else
		data = 1; /* race_among_readers */
}

static void *
write_through(void *pointer)
{
	*(long *)pointer = 1;
	end_turn();
	return NULL;
}

SCENE(race_before_join, "race")
{
	pthread_t thread;
	long local = 0;

	pthread_create(&thread, NULL, write_through, &local);
	await_turn(1);
	if (wrong)
		sink = local; /* race_before_join */
	pthread_join(thread, NULL);
	sink = local;
}

static void *
hand_over(void *me)
{
	await_turn((long)me);
	pthread_mutex_lock(locks);
	if (me == NULL) {
		end_turn();
		while (!is_ready)
			pthread_cond_wait(&condition, locks);
		pthread_mutex_unlock(locks);
		await_turn(2);
		sink = data; /* race_after_signal */
		return NULL;
	}
	data = is_ready = 1;
	pthread_cond_signal(&condition);
	pthread_mutex_unlock(locks);
	if (wrong)
		data = 2;
	end_turn();
	return NULL;
}

SCENE(race_after_signal, "race")
{
	run_threads(hand_over, 2);
}

static void *
exchange(void *number)
{
	long me = (long)number;

	for (int round = 0; round < 3; round++) {
		block[me]++; /* race_missing_barrier */
		pthread_barrier_wait(&barrier);
		block[2 + me] = block[1 - me]; /* race_missing_barrier */
		UNLESS_WRONG(pthread_barrier_wait(&barrier));
	}
	return NULL;
}

SCENE(race_missing_barrier, "race")
{
	prepare();
	pthread_barrier_init(&barrier, NULL, 2);
	run_threads(exchange, 2);
}

static int
count_with_c11(void *mutex)
{
	UNLESS_WRONG(mtx_lock(mutex));
	data++; /* race_c11 */
	UNLESS_WRONG(mtx_unlock(mutex));
	return 0;
}

SCENE(race_c11, "race")
{
	thrd_t threads[2];
	mtx_t mutex;

	keep(&data);
	mtx_init(&mutex, mtx_plain);
	for (int i = 0; i < 2; i++)
		thrd_create(&threads[i], count_with_c11, &mutex);
	for (int i = 0; i < 2; i++)
		thrd_join(threads[i], NULL);
}

static void *
hold_block(void *unused)
{
	void *volatile held = malloc(40); /* leak_by_thread */

	keep(held);
	end_turn();
	if (wrong)
		pthread_exit(NULL);
	pause();
	return unused;
}

/* A thread that is still running at exit keeps its blocks reachable. */
SCENE(leak_by_thread, "leak")
{
	pthread_t thread;

	pthread_create(&thread, NULL, hold_block, NULL);
	await_turn(1);
	if (wrong)
		pthread_join(thread, NULL);
}

IN_TURN(order_two, "lock-order", 2)
{
	lock_both(wrong * me, 1 - wrong * me);
}

IN_TURN(order_three, "lock-order", 3)
{
	if (wrong || me < 2)
		lock_both(me, (me + 1) % 3);
}

IN_TURN(order_gate, "lock-order", 2)
{
	UNLESS_WRONG(pthread_mutex_lock(&locks[2]));
	lock_both(me, 1 - me);
	UNLESS_WRONG(pthread_mutex_unlock(&locks[2]));
}

IN_TURN(order_try, "lock-order", 2)
{
	if (wrong || me == 0) {
		lock_both(me, 1 - me);
		return;
	}
	pthread_mutex_lock(&locks[1]);
	if (pthread_mutex_trylock(&locks[0]) == 0)
		pthread_mutex_unlock(&locks[0]);
	pthread_mutex_unlock(&locks[1]);
}

/* A hung scene is ended by SIGALRM. */
static void
limit_time(void)
{
	if (wrong)
		ualarm(500000, 0);
}

static void *
cross(void *number)
{
	long me = (long)number;

	pthread_mutex_lock(&locks[me]);
	end_turn();
	await_turn(2);
	pthread_mutex_lock(&locks[wrong ? 1 - me : 2]); /* deadlock_cycle */
	pthread_mutex_unlock(&locks[2]);
	pthread_mutex_unlock(&locks[me]);
	return NULL;
}

SCENE(deadlock_cycle, "deadlock")
{
	limit_time();
	run_threads(cross, 2);
}

SCENE(deadlock_relock, "deadlock")
{
	limit_time();
	pthread_mutex_lock(locks);
	UNLESS_WRONG(pthread_mutex_unlock(locks));
	pthread_mutex_lock(locks); /* deadlock_relock */
}

static void *
lock_and_end(void *unused)
{
	pthread_mutex_lock(locks);
	UNLESS_WRONG(pthread_mutex_unlock(locks));
	return unused;
}

SCENE(deadlock_abandoned, "deadlock")
{
	limit_time();
	run_threads(lock_and_end, 1);
	pthread_mutex_lock(locks); /* deadlock_abandoned */
}

static void *
miss_signal(void *me)
{
	await_turn((long)me);
	pthread_mutex_lock(locks);
	if (me == NULL)
		pthread_cond_signal(&condition);
	else if (wrong || !is_ready)
		pthread_cond_wait(&condition, locks); /* deadlock_lost_signal */
	is_ready = 1;
	pthread_mutex_unlock(locks);
	end_turn();
	return NULL;
}

SCENE(deadlock_lost_signal, "deadlock")
{
	limit_time();
	run_threads(miss_signal, 2);
}
