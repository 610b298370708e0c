#include "helper/timer.h"

#include "helper/helper.h"
#include "state/control_page.h"

/* Any other state is the number of nanoseconds to sleep. */
#define ABSENT 0
#define IDLE UINT64_MAX

static _Atomic uint64_t state;

static void run(void);

static struct helper timer = {.name = "mtcc-timer", .run = run};

bool
timer_is_running(void)
{
	uint64_t now = state;

	return now != ABSENT && now != IDLE;
}

static void
go_off(uint64_t next_state)
{
	if (atomic_exchange(&state, next_state) != ABSENT)
		SWITCH_SET(runs_traced, true);
}

static void
run(void)
{
	bool is_isolated = helper_isolate(&timer);

	while (is_isolated && !timer.must_stop) {
		if (timer_is_running()) {
			sys_wait(&(uint32_t){0}, 0, state);
			go_off(IDLE);
		} else if (!helper_sleep(
			       &timer, timer_is_running, HELPER_IDLE_TIME) &&
		    COMPARE_AND_SET(&state, IDLE, ABSENT)) {
			return;
		}
	}
	go_off(ABSENT);
}

bool
timer_set(uint64_t nanoseconds)
{
	if (atomic_exchange(&state, nanoseconds + 1) != ABSENT &&
	    timer.is_alive) {
		helper_wake(&timer);
		return true;
	}
	if (helper_start(&timer))
		return true;
	state = ABSENT;
	return false;
}

void
timer_stop(void)
{
	helper_stop(&timer);
	go_off(ABSENT);
}

void
timer_forget_parent(void)
{
	helper_forget_parent(&timer);
	go_off(ABSENT);
}
