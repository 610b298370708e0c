#!/usr/bin/env bats
# Debian has no reader of Parquet, so test/real checks the cells.

load ../lib/helpers
load ../lib/memory

@test "a Parquet file has dump's columns, is small, and is the same for any --jobs" {
	local size footer column
	program sweep
	trace ./sweep 1000
	mttrace export --to=parquet --jobs=1 -o one.parquet run.mtt
	mttrace export --to=parquet --jobs=3 run.mtt | cmp - one.parquet
	same magic "$(head -c 4 one.parquet)$(tail -c 4 one.parquet)" PAR1PAR1
	size=$(stat -c %s one.parquet)
	footer=$(od -An -tu4 -j $((size - 8)) -N 4 one.parquet)
	for column in $(mttrace dump --format=csv --head=0 run.mtt | tr , ' '); do
		tail -c $((footer + 8)) one.parquet | grep -qaF "$column"
	done
	((size < 4 * $(ask '.loads + .stores + .branches' stats)))
}

@test "export says when it cannot write the Parquet file" {
	device full
	run -2 mttrace export --to=parquet -o full "$ROOT/test/samples/1/default.mtt"
	[[ $output == *'No space left'* ]]
}
