#!/usr/bin/env bats
# A few random programs; test/real/run checks many more.

load ../lib/helpers

@test "Csmith's programs compute and decode alike at each level" {
	run -0 "$ROOT/test/real/csmith" 5
	same summary "${lines[-1]%%,*}" "5 programs agree"
}
