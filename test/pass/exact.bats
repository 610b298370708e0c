#!/usr/bin/env bats
# The benchmark's programs decode to the events that the plain mode logs. Two
# builds have different addresses, so those are compared within one run, which
# logs them beside their inputs: a difference would be a gap.

load ../lib/read

# trace_benchmark NAME OPTION...: prints the audit of a run at the least scale.
trace_benchmark() {
	local flags=() arguments=(1)
	case $1 in
	# Code that never runs would only take time to compile.
	codec) flags=(-DSTBI_ONLY_{PNG,JPEG} -DSTB_IMAGE{,_WRITE}_STATIC) ;;
	# An odd size leaves a remainder after each vectorised loop.
	dense) arguments=(1 71) ;;
	interp) flags=(-I/usr/share/duktape /usr/share/duktape/duktape.c) ;;
	esac
	# A failure inside $(...) does not end the test, so each step is chained.
	mtcc -w "$ROOT/test/bench/$1.c" "${flags[@]}" "${@:2}" -lm &&
		MTCC_OUT=run.mtt setarch -R ./a.out "${arguments[@]}" >output &&
		audit run.mtt
}

expect_exact() {
	local level sliced
	for level in -O0 -O2; do
		sliced=$(trace_benchmark "$1" $level)
		[[ $sliced == *[0-9][0-9][0-9][0-9][0-9][0-9]" events, 0 gaps, "* ]]
		same "$level --mt-plain" "$(trace_benchmark "$1" $level --mt-plain)" "$sliced"
		same "$level --mt-check" "$(trace_benchmark "$1" $level --mt-check)" "$sliced"
	done
}

@test "chase is exact" { expect_exact chase; }
@test "codec is exact" { expect_exact codec; }
@test "dense is exact" { expect_exact dense; }
@test "sort is exact" { expect_exact sort; }

# Duktape seeds its hashes with an address, so no two builds take the same path.
@test "interp is exact" {
	for level in -O0 -O2; do
		[[ $(trace_benchmark interp $level --mt-check) == *[0-9][0-9][0-9][0-9][0-9][0-9]" events, 0 gaps, "* ]]
	done
}
