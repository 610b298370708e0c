#!/usr/bin/env bats
# Released clients of the library keep working, and later traces are recognised.
# shellcheck disable=SC2154

load ../lib/read

SAMPLES=$ROOT/test/samples

setup_file() {
	build_client random_trace
}

# prints_as_released RELEASE COMMAND...
prints_as_released() {
	local name expected
	while read -r name expected; do
		same "$name" "$(LD_LIBRARY_PATH=$BUILD/lib "${@:2}" "$1/$name.mtt")" "$expected"
	done <"$1/client-output"
}

@test "a client that a release built gives the same answers with this library" {
	[[ $(uname -m) == x86_64 ]] || skip "the samples are for x86-64"
	for client in "$SAMPLES"/*/client; do
		prints_as_released "${client%/*}" "$client"
		prints_as_released "${client%/*}" env MTTRACE_JIT=1 "$client"
	done
}

@test "its source still builds, with the static library too" {
	"$REFERENCE_CC" -Wall -Werror -I"$ROOT/runtime/include" "$SAMPLES/client.c" \
		"$BUILD/lib/libmttrace.a" -llz4 -lzstd -pthread -o client
	prints_as_released "$SAMPLES/1" ./client
}

@test "it is given only the kinds that it knows from a new trace" {
	[[ $(uname -m) == x86_64 ]] || skip "the samples are for x86-64"
	mtc++ -O1 -g -pthread -DROUNDS=2 --mt-trace=+state,+time "$SAMPLES/sample.cc"
	MTCC_OUT=new.mtt ./a.out
	run -0 mttrace dump --kind=sync new.mtt
	((${#lines[@]} > 1))
	LD_LIBRARY_PATH=$BUILD/lib run -0 "$SAMPLES/1/client" new.mtt
	[[ $output == "load=$(mttrace stats --format=json new.mtt | jq .loads) "* ]]
}

@test "the libraries export only names that start with mt_" {
	nm -g --defined-only -j "$BUILD/lib/libmttrace.a" >names
	nm -D --defined-only -j "$BUILD/lib/libmttrace.so" >>names
	same "others" "$(grep -v '^mt_\|^MTTRACE_\|:$\|^$' names)" ""
	same "copies of mt_open" "$(grep -c '^mt_open\b' names)" 2
}

@test "a trace that needs a later reader says so, and is not called damaged" {
	for feature in plan-version chunk codec record; do
		"$BATS_FILE_TMPDIR/random_trace" 1 $feature >later.mtt
		run -2 mttrace stats later.mtt
		[[ $output == *"later.mtt: the trace is too new"*"; use the mttrace"* ]]
		[[ $output != *damaged* ]]
	done
}

@test "tables, columns, chunks and records that a later release adds are passed over" {
	"$BATS_FILE_TMPDIR/random_trace" 1 >today.mtt
	for feature in tables optional-chunk optional-record; do
		"$BATS_FILE_TMPDIR/random_trace" 1 $feature >later.mtt
		same $feature "$(audit later.mtt)" "$(audit today.mtt)"
		same complete "$(mttrace stats --format=json later.mtt | jq .complete)" true
	done
}

@test "a trace of format 1 gets windows, names, jobs and the later commands" {
	trace=$SAMPLES/1/default.mtt
	loads() { mttrace stats --format=json "$@" "$trace" | jq .loads; }
	name=$(mttrace dump --format=jsonl --kind=mark "$trace" | jq -r .event)
	same "two windows" $(($(loads --window=.."$name") + $(loads --window="$name"..))) 15661
	same "two halves" $(($(loads --window=..50%) + $(loads --window=50%..))) 15661
	same under "$(loads --under='walk*')" "$(loads --fn='walk*')"
	same jobs "$(mttrace cache --jobs=3 "$trace")" "$(mttrace cache --jobs=1 "$trace")"
	for command in heap loops layout "compare $trace" report; do
		# shellcheck disable=SC2086
		run -0 mttrace $command "$trace"
	done
}
