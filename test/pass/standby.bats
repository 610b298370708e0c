#!/usr/bin/env bats
# The two bodies of a function that is built with --mt-standby.

load ../lib/hooks

@test "a running function switches body at the next turn of its loop" {
	"$REFERENCE_CC" -w "$PROGRAMS/standby.cc" -lstdc++ -o plain
	./plain 2>expected >/dev/null
	for flags in '-O0 -g' '-O2 -g --mt-check' '-O2 --mt-trace=+value,+pc'; do
		# shellcheck disable=SC2086
		trace_program -w --mt-standby $flags "$PROGRAMS/standby.cc" -lstdc++ 2>actual
		cmp expected actual
		same "$flags" "$(watched_events store '.at / 4' 400)" "$(echo {30..59} {30..59} {30..59})"
		expect_query '*' gap 'map(.why) | unique' '["paused"]'
	done
}

@test "a loop switches though the optimiser has split it at a continue" {
	cat >serve.c <<-'EOF'
		#include <mtcc.h>
		volatile int out, turns, request;
		__attribute__((noinline)) int next(void) {
			if (++turns == 30) mtcc_resume();
			if (turns == 60) mtcc_pause();
			return turns; }
		__attribute__((noinline)) int serve(int errors) {
			while (turns != 90) {
				request = next();
				out = errors;
				if (request != 80) continue;
				errors += next();
			}
			return errors; }
		int main(int n, char **words) { return serve(n) != 82; }
	EOF
	for level in -O0 -O2; do
		trace_program $level -g --mt-standby --mt-check serve.c
		expect_query serve store 'map(select(.line == 10)) | length' 29
	done
}

@test "a debugger sees the variables of the plain body" {
	echo 'volatile int out;
		__attribute__((noinline)) void show(int given) {
			int twice = given * 2;
			out = twice; out = given; }
		int main(int n, char **words) { show(n + 20); }' >show.c
	for level in -O0 -O2; do
		mtcc -g $level --mt-standby show.c
		launch gdb -nx -batch -ex 'break show' -ex 'break 4' -ex run -ex continue \
			-ex 'print twice' ./a.out >gdb.log
		same "$level stops" "$(grep -c '^Breakpoint.*show (.*given.*=21)' gdb.log)" 2
		grep -q '1 = 42$' gdb.log
	done
}

@test "random programs compute the same in either body, and as they switch" {
	echo '#include <mtcc.h>
		void __cyg_profile_func_enter(void) {}
		void __cyg_profile_func_exit(void) {
			static unsigned seed;
			if ((seed = seed * 69069 + 1) >> 31) mtcc_resume(); else mtcc_pause(); }' >switch.c
	mtcc -w --mt-trace=none -c switch.c
	for seed in 1 3; do
		csmith --seed $seed --max-funcs 4 >random.c
		flags=(-w -O$((seed - 1)) -I/usr/include/csmith random.c)
		"$REFERENCE_CC" "${flags[@]}" -o plain
		trace_program "${flags[@]}" --mt-standby --mt-check -finstrument-functions switch.o
		same "seed $seed" "$(<watched)" "$(./plain)"
		expect_query '*' gap 'map(.why) | unique' '["paused"]'
	done
}
