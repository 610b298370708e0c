#!/usr/bin/env bats
# Programs with little room: under a filter, a limit, or before libc is ready.

load ../lib/record

# listed N: the system calls in the manual's Nth list.
listed() {
	sed -n '/^.Ss System calls/,/^.S[sh] [^S]/p' "$ROOT/man/mtcc.1" |
		awk -v n="$1" '/^.Bd/ { list++ } list == n && sub(/^.Li /, "")' | xargs -n 1
}

# allow NAME...: a name that this machine lacks is left out.
allow() {
	ALLOWED=$({ echo '#include <sys/syscall.h>' && printf 'SYS_%s\n' "$@"; } |
		"$REFERENCE_CC" -E -P -x c - | grep -x '[0-9]*' | xargs)
	export ALLOWED
}

# What glibc needs for the program's own fork(), thread and abort().
OWN_CALLS=(brk clone clone3 exit getrandom rseq set_robust_list)

@test "the manual lists exactly the system calls that the recorder makes" {
	same calls "$({ listed 1 && listed 2; } | sort)" \
		"$(grep -rhoP '\bSYS_\K[a-z_0-9]+' "$ROOT/runtime/record" | sort -u)"
}

@test "a program is recorded under a filter that allows only the listed calls" {
	prepare confined
	# shellcheck disable=SC2046
	allow $(listed 1) "${OWN_CALLS[@]}"
	launch ./confined confine_self
	expect_total stores after $((11 * LONG_RUN + 5))
	forget_traces
	# shellcheck disable=SC2046
	allow $(listed 1) $(listed 2) "${OWN_CALLS[@]}" \
		execve access faccessat read set_tid_address
	launch ./confined inherit_filter
	expect_total stores after $((11 * LONG_RUN + 5))
	expect_stat complete true
}

@test "no helper takes a process from a program that is near its limit" {
	prepare confined
	launch ./confined fork_near_limit
	expect_total stores after $((10 * LONG_RUN))
}

@test "an SA_ONSTACK handler with no alternate stack has the thread's own" {
	prepare confined
	launch ./confined handle_on_stack
	expect_stores after 12
	expect_stat complete true
}

@test "an ifunc resolver in a static program may call traced code in another file" {
	use ifunc.c
	sed -i '/^static NOINLINE void$/,/^}$/c void probe(void);' ifunc.c
	sed -i 's/^static volatile int probed/extern volatile int probed/' ifunc.c
	echo 'volatile int probed; void probe(void) { probed = 1; }' >probe.c
	mtcc -O2 -fPIE -c ifunc.c probe.c
	for option in -static -static-pie --mt-static-runtime; do
		mtcc "$option" ifunc.o probe.o
		launch ./a.out
		expect_stores spin 10
		expect_stat complete true
		forget_traces
	done
}
