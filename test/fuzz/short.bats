# A short run of every fuzzer, which is the same each time. It needs a build
# under sanitizers.

load ../lib/helpers

@test "each fuzzer gets past its seeds into new code, and finds no fault" {
	local fuzzer name
	for fuzzer in $(grep -l LLVMFuzzerTestOneInput "$ROOT"/test/fuzz/*.c | xargs -n 1 basename); do
		name=${fuzzer%.c}
		BUILD=$BUILD run -0 "$ROOT/test/fuzz/run" "$name" -seed=1 -runs=1500
		same "$name" "$(grep -c -m 1 -w NEW <<<"$output")" 1
	done
}
