#!/usr/bin/env bats
# Splitting clang's jobs shows in no message, report or leftover file.

load ../lib/driver

# Leaves in $driver an mtcc whose linker has started and will never finish.
start_stuck_link() {
	use empty.c
	mkfifo started
	printf '#!/bin/sh\necho partial >a.out\necho $$ >started\nexec sleep 60\n' >ld
	chmod +x ld
	env --default-signal mtcc --ld-path="$PWD/ld" empty.c 3>&- &
	driver=$!
	linker=$(launch cat started)
}

@test "a message from the back end keeps its position, colour and count" {
	cat >late.c <<-'C'
		__attribute__((warning("avoid"))) void avoid(char *);
		void f(void) { int unused; char big[5000]; avoid(big); }
	C
	like_reference -Wall -fcolor-diagnostics -Wframe-larger-than=99 -c late.c
	[ -e late.o ]
	like_reference -Werror -c late.c
	[ ! -e late.o ]
	echo 'void f(void) { __asm__("bogus"); }' >asm.c
	like_reference -c asm.c
	same "from standard input" "$(answer mtcc -c -x c - <asm.c)" \
		"$(answer "$REFERENCE_CC" -c -x c - <asm.c)"
}

@test "a warning from the optimiser keeps its position" {
	cat >loop.c <<-'C'
		void f(volatile int *p) {
		#pragma clang loop vectorize(enable)
			while (*p) p++;
		}
	C
	like_reference -O2 -c loop.c
	like_reference -O2 -Werror -c loop.c
	[ ! -e loop.o ]
}

@test "a frame that only tracing made too large is no error" {
	use library.c
	"$REFERENCE_CC" -O0 -fstack-usage -c library.c
	like_reference -O0 -Werror -Wframe-larger-than="$(cut -f2 library.su)" \
		-c library.c
}

@test "a failed link or an unwritable output is reported as clang reports it" {
	use client.c
	mtcc --mt-trace=none -c client.c
	like_reference client.o
	[ ! -e a.out ]
	like_reference -c client.c -o absent/client.o
	like_reference
	expect_no_temporaries
}

@test "reports on the compilation are clang's" {
	use library.c
	flags=(-O2 -fsave-optimization-record -MJ entry.json --serialize-diagnostics
		library.dia -Weverything -c library.c)
	"$("$REFERENCE_CC" -print-prog-name=clang)" "${flags[@]}" 2>/dev/null
	mkdir expected
	mv library.opt.yaml library.dia entry.json expected
	mtcc "${flags[@]}" 2>/dev/null
	for report in expected/*; do
		cmp "$report" "${report#*/}"
	done
	mtcc -fstack-usage -c library.c
	grep -q '^library.c:[0-9]*:fill' library.su
}

@test "a compilation database has clang's entries, wherever it goes" {
	use empty.c
	clang=$("$REFERENCE_CC" -print-prog-name=clang)
	expected=$("$clang" -MJ - -c empty.c)
	same "standard output" "$(mtcc -MJ - -c empty.c)" "$expected"
	same pipe "$(mtcc -MJ/dev/stdout -c empty.c | cat)" "$expected"
	mtcc -gen-cdb-fragment-path new/fragments -c empty.c
	same fragment "$(cat new/fragments/empty.c.*.json)" "$expected"
	expect_no_temporaries
}

# A rule keeps a job from running in one process, even one that matches nothing.
@test "a job has the same events in one process as in stages" {
	for flags in -O0 '-O2 -g' '-O2 --mt-trace=+state'; do
		for rule in '' '--mt-rule=skip fn=none'; do
			# shellcheck disable=SC2086
			mtcc $flags ${rule:+"$rule"} "$ROOT/test/bench/chase.c"
			MTCC_OUT=run.mtt launch ./a.out 1 >/dev/null
			mttrace dump --head=3000 --format=jsonl run.mtt |
				jq -c '[.kind, .function, .line, .size]' >"events${rule:+.staged}"
			readelf -SW a.out | grep -c debug_ >>"events${rule:+.staged}" || true
		done
		cmp events events.staged
		(($(wc -l <events) > 10))
	done
}

# An option that mtcc has not heard of keeps it from guessing the job.
@test "a plain compilation starts clang once, and makes the object that listing the jobs would" {
	use library.c exception.cc
	for command in 'mtcc library.c' 'mtcc -O2 -g -MD -MF deps -I . -Wall library.c' \
		'mtc++ -O1 -g --mt-standby exception.cc'; do
		# shellcheck disable=SC2086
		LD_DEBUG=libs LD_DEBUG_OUTPUT=started $command -c -o guessed.o
		same "$command" "$(cat started.* | grep -c 'initialize program: .*/clang')" 1
		rm started.*
		$command -c -o listed.o -fno-ident -fident
		cmp guessed.o listed.o
	done
	grep -q '^listed.o: library.c' deps
}

@test "a wrong guess at the job is found out" {
	use library.c
	mtcc -O2 -g -c library.c -o expected.o
	mtcc -O2 -c library.c -o unwanted.o
	CCC_OVERRIDE_OPTIONS='# +-g' mtcc -O2 -c library.c -o actual.o
	cmp actual.o expected.o
	run ! cmp -s actual.o unwanted.o
}

@test "CC_PRINT_OPTIONS_FILE gets clang's jobs" {
	use empty.c
	export CC_PRINT_OPTIONS=1
	CC_PRINT_OPTIONS_FILE=expected "$("$REFERENCE_CC" -print-prog-name=clang)" -c empty.c
	CC_PRINT_OPTIONS_FILE=actual mtcc -c empty.c
	diff expected actual
}

@test "-v shows clang's own link line" {
	use empty.c
	"$REFERENCE_CC" -c empty.c
	like_reference -v empty.o
}

@test "an action given with -Xclang overrules -c" {
	use empty.c
	like_reference -c -Xclang -ast-print empty.c
	mtcc -c -Xclang -emit-pch empty.c -o empty.pch
	same magic "$(head -c4 empty.pch)" CPCH
}

@test "file names and definitions may hold any character" {
	name=$'a "b" $c \\d\ne\xff'
	echo 'int main(void) { return sizeof(TEXT) != 6; }' >"$name.c"
	mtcc '-DTEXT="$\\ \"\n"' "$name.c" -o "$name"
	MTCC_OUT=trace.mtt launch "./$name"
	expect_calls main 1
}

@test "objects are the same wherever and whenever they are built" {
	mkdir one other
	for place in one other; do
		(cd "$place" && use exception.cc &&
			mtc++ -O2 -g -ffile-prefix-map="$PWD"=. -c exception.cc &&
			mtc++ -ffile-prefix-map="$PWD"=. exception.cc)
	done
	cmp one/exception.o other/exception.o
	cmp one/a.out other/a.out
}

@test "LTO objects keep their summaries, and all of their forms are traced" {
	use library.c
	for lto in -flto -flto=thin; do
		mtcc -O2 "$lto" -c library.c
		llvm llvm-bcanalyzer -dump library.o | grep -q GLOBALVAL_SUMMARY
	done
	for form in -fsplit-lto-unit -ffat-lto-objects; do
		build client.c library.c -flto=thin "$form" -fuse-ld=lld
		expect_client_traced
	done
}

@test "source lines and block names survive every route, with no -g" {
	use library.c
	for route in -pipe -save-temps -fembed-bitcode; do
		build two_arms.c "$route" -O0
		launch ./a.out
		expect_arrivals classify two_arms.c 'on_multiple(1)' 4
		expect_query classify branch 'any(.to == "if.then")' true
		run -0 readelf -SW a.out
		[[ $output != *.debug_line* ]]
		forget_traces
	done
}

@test "compiling needs no temporary directory and no standard input" {
	use empty.c
	TMPDIR=/absent mtcc -c empty.c <&-
	[ -s empty.o ]
}

@test "an interrupt stops the children and removes every unfinished file" {
	for signal in INT TERM HUP; do
		start_stuck_link
		kill -"$signal" "$driver"
		status=0
		wait "$driver" || status=$?
		same signal "$(kill -l "$status")" "$signal"
		run -1 kill -0 "$linker"
		[ ! -e a.out ]
		expect_no_temporaries
		rm started
	done
}

@test "when mtcc is killed, no stage goes on to write an empty object" {
	mkfifo slow.c
	mtcc -c slow.c 3>&- &
	exec 4>slow.c
	stages=$(pgrep -P $!)
	kill -KILL $!
	exec 4>&-
	for stage in $stages; do
		while [[ $(ps -o stat= "$stage") == [^Z]* ]]; do sleep 0.05; done
	done
	[ ! -e slow.o ]
}

@test "the code that is traced is inlined as clang would inline it" {
	for compiler in "$REFERENCE_CC" mtcc; do
		"$compiler" -O2 -S -emit-llvm "$PROGRAMS/deferred.c" -o - |
			grep -oE '@(byte|half|word|refill)\(' | sort >"calls.${compiler##*/}"
	done
	[ -s calls.mtcc ]
	cmp calls.*
}
