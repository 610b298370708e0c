#!/usr/bin/env bats
# Damage, files that change and a lack of memory do no harm to parallel and
# compiled replay.
# shellcheck disable=SC2154

load ../lib/read

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_client changing
	mtcc -O2 -g -w "$ROOT/test/bench/sort.c"
	MTCC_OUT=long.mtt ./a.out 2 >/dev/null
	MTCC_OUT=other.mtt ./a.out 1 >/dev/null
}

copy_traces() { cp "$BATS_FILE_TMPDIR"/*.mtt .; }

# damage SEED: overwrites a few bytes of long.mtt, in its last nine tenths.
damage() {
	local size
	size=$(stat -c %s long.mtt)
	RANDOM=$1
	for _ in 1 2 3; do
		printf damage | dd of=long.mtt bs=1 seek=$((size * (100 + RANDOM % 900) / 1000)) \
			conv=notrunc status=none
	done
}

@test "a damaged trace has one answer, with any jobs and either engine" {
	copy_traces
	damage 1
	for command in stats 'cache --by=function,object' calls; do
		# shellcheck disable=SC2086
		MTTRACE_JIT=0 run -0 --separate-stderr mttrace $command --jobs=1 long.mtt
		expected=$output
		# shellcheck disable=SC2086
		run -0 --separate-stderr mttrace $command --jobs=4 long.mtt
		same "$command" "$output" "$expected"
		[[ $stderr == *damaged* ]]
	done
}

@test "what was learnt about a trace does no harm once the file has changed" {
	copy_traces
	run -0 "$BATS_FILE_TMPDIR/changing" long.mtt 'truncate -s 2M long.mtt'
	same cut "$output" "fewer events: part of the file is damaged"
	copy_traces
	run -0 "$BATS_FILE_TMPDIR/changing" long.mtt 'dd if=other.mtt of=long.mtt bs=1M count=1 skip=1 seek=2 conv=notrunc status=none'
	same overwritten "$output" "fewer events: part of the file is damaged"
	copy_traces
	run -0 "$BATS_FILE_TMPDIR/changing" long.mtt 'cp other.mtt long.mtt'
	[[ $output == "long.mtt: another run replaced the trace"*"; "* ]]
}

# Some of these limits leave no room for machine code, or for a thread's stack.
# bats test_tags=unsanitized
@test "under a cap on memory, the answer is right or is refused" {
	copy_traces
	expected=$(mttrace cache other.mtt)
	for megabytes in 16 24 32 40 48 64 100 200; do
		run --separate-stderr bash -c "ulimit -v $((megabytes << 10)); mttrace cache --jobs=3 other.mtt"
		if ((status == 0)); then
			same "$megabytes MiB" "$output" "$expected"
		elif ((status != 127)); then
			same "refused at $megabytes MiB" $((megabytes < 100)) 1
			same "$megabytes MiB" "$status" 2
			[[ $stderr == *"out of memory; "* ]]
		fi
	done
}
