#!/usr/bin/env bats
# The guide to studying a server works as shown, on Debian's Redis.
# shellcheck disable=SC2154

load ../lib/examples

teardown() { kill "${client-}" "${server-}" 2>/dev/null || true; }

@test "a window of Redis names the fields that miss, and the callers of zmalloc" {
	run_examples share/doc/guide-study-a-server.md
	same commands "$commands_run" 13
	same complete "$(mttrace stats --format=json window | jq .complete)" true
	# Text starts a block's name at the caller of the wrappers, unlike JSON.
	mttrace cache --by=object --top=0 window >objects
	grep -q 'heap  *dictAddRaw ' objects
	awk '$5 == "unknown" || $6 ~ /^z[a-z_]*alloc/ { percent += $2 } END { exit percent >= 5 }' objects
}
