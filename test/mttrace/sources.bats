#!/usr/bin/env bats
# Which file and which function some code belongs to.

load ../lib/helpers
load ../lib/flow

@test "a header that is reached through a link is one file, with one name" {
	mkdir lib include
	echo 'static inline void bump(long *n) { ++*n; }' >lib/bump.h
	ln -s ../lib/bump.h include/alias.h
	cat >main.c <<-'EOF'
		#include "lib/bump.h"
		void other(long *);
		int main(void) { long n = 0; bump(&n); other(&n); return n != 3; }
	EOF
	printf '#include "include/alias.h"\nvoid other(long *n) { bump(n); bump(n); }\n' >other.c
	mtcc -O0 main.c other.c
	./a.out

	expect_rows '[["./lib/bump.h",3]]' 'map([.file, .executions])' annotate --fn=bump
	expect_rows '[["./lib/bump.h",3]]' 'map([.file, .calls])' calls --file=bump.h
}

@test "in a build directory behind a link, .. is what the kernel says" {
	mkdir -p real/build
	ln -s real/build link
	echo 'int main(void) { return 0; }' >real/prog.c
	echo 'void unused_hook(void) {}' >real/hooks.c
	(cd link && mtcc --mt-hooks=../hooks.c -c ../prog.c && mtcc -o ../../a.out ../prog.c)
	./a.out

	expect_rows "$(<real/prog.c)" '.[0].source' annotate
}

@test "a file that #line names is found beside the generated one" {
	mkdir src build
	printf 'first rule\nsecond rule\n' >src/score.rules
	printf 'int main(void) {\n#line 2 "score.rules"\nreturn 0; }\n' >src/score.c
	(cd build && mtcc -o ../a.out ../src/score.c)
	./a.out

	expect_rows 'second rule' '.[] | select(.file == "score.rules").source' annotate
}

@test "--source-map undoes a prefix map" {
	local prefix
	mkdir project
	echo 'int main(void) { return 0; }' >project/main.c
	for prefix in /some/prefix .; do
		forget_traces
		(cd project && mtcc -ffile-prefix-map="$PWD=$prefix" -o ../a.out main.c)
		./a.out

		expect_notice 0 'give --source-map=FROM=TO' annotate .
		expect_rows null '.[0].source' annotate --source-map=/some/pre=project
		expect_rows "$(<project/main.c)" '.[0].source' annotate \
			--source-map="$prefix=project" --source-map=/other=.
	done
	expect_notice 2 'expected two paths' annotate --source-map=project .
}

@test "an OpenMP region or task belongs to the function that it is written in" {
	local level
	need_openmp
	cat >main.c <<-'EOF'
		volatile int a[100], b[100];
		__attribute__((noinline)) void region(void) {
		#pragma omp parallel for num_threads(2)
			for (int i = 0; i < 100; i++)
				a[i] = i;
		}
		__attribute__((noinline)) void tasks(void) {
		#pragma omp parallel num_threads(2)
		#pragma omp single
			for (int i = 0; i < 7; i++) {
		#pragma omp task firstprivate(i)
				b[i] = i;
			}
		}
		int main(void) { region(); tasks(); }
	EOF
	for level in -O0 -O2; do
		forget_traces
		mtcc -g "$level" -fopenmp main.c
		./a.out

		expect_rows '[["main",1],["region",1],["tasks",1]]' \
			'map([.function, .calls]) | sort' calls
		expect_rows 100 '.[] | select(.line == 5).stores' annotate --fn=region
		expect_rows 7 '.[] | select(.line == 12).executions' annotate --fn=tasks
	done
}

@test "resuming a coroutine is not a call of it" {
	local kinds
	cat >main.cc <<-'EOF'
		#include <coroutine>
		struct task {
			struct promise_type {
				task get_return_object() { return {decltype(handle)::from_promise(*this)}; }
				std::suspend_always initial_suspend() { return {}; }
				std::suspend_always final_suspend() noexcept { return {}; }
				void return_void() {}
				void unhandled_exception() {}
			};
			std::coroutine_handle<promise_type> handle;
		};
		task steps(int count) { while (count-- > 0) co_await std::suspend_always(); }
		int main() {
			for (int round = 0; round < 3; round++) {
				auto handle = steps(5).handle;
				while (!handle.done())
					handle.resume();
				handle.destroy();
			}
		}
	EOF
	for kinds in call time; do
		forget_traces
		mtc++ -std=c++20 -O0 --mt-trace="$kinds" main.cc
		./a.out

		expect_rows '[3]' 'map(select(.function == "steps(int)").calls)' calls
	done
}
