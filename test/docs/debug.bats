#!/usr/bin/env bats
# The debugger's manual page works as shown.

load ../lib/examples

@test "the debugger's example finds the wrong price" {
	run_examples man/mttrace-debug.1
	same commands "${commands_run:?}" 3
	same values "$(grep -E '^[0-9]+  in main|^part' "$BATS_TEST_TMPDIR/printed" | cut -d ' ' -f 1-3 | xargs)" \
		'0 in 499 in 1704 in 1809 in part = 5,'
}
