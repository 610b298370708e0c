#!/usr/bin/env bats
# Code from one release, with the runtime of another.
# shellcheck disable=SC2154

load ../lib/record

SAMPLES=$ROOT/test/samples

@test "objects compiled by a release link with this runtime, and run as they did" {
	for release in "$SAMPLES"/*/; do
		while read -r name expected; do
			mtc++ -pthread --mt-hooks="$SAMPLES/hooks.c" "$release$name.o" -o "$name"
			same "$release$name" "$("$SAMPLES/run-program" "./$name")" "$expected"
		done <"$release/runs"
	done
}

@test "a program linked by a release runs with this runtime" {
	for release in "$SAMPLES"/*/; do
		actual=$(LD_LIBRARY_PATH=$BUILD/lib "$SAMPLES/run-program" "$release/program")
		expected=$(sed -n 's/^default //p' "$release/runs")
		same "$release" "$(jq -c '.[:5]' <<<"$actual")" "$(jq -c '.[:5]' <<<"$expected")"
	done
}

@test "a runtime that is too old is refused by the linker and by the loader" {
	objcopy -w -L '__mtcc_runtime_version_*' "$BUILD/lib/libmtccrt.a" old.a
	"$REFERENCE_CC" -shared -Wl,--whole-archive,old.a,--no-whole-archive -o libmtccrt.so
	use long_run.c
	mtcc -c long_run.c
	run -1 "$REFERENCE_CC" long_run.o libmtccrt.so
	[[ $output == *undefined*__mtcc_runtime_version_* ]]
	mtcc long_run.o
	LD_LIBRARY_PATH=. run -127 ./a.out
	[[ $output == *undefined*__mtcc_runtime_version_* ]]
}

@test "the static runtimes export their own names, and weak ones that replace libc's" {
	others=$(nm -g --defined-only "$BUILD"/lib/libmtccrt{,-bare}.a |
		awk 'NF == 3 && $2 != "W" && $3 !~ /^(__)?mtcc_/')
	same "unprefixed names" "$others" ""
}
