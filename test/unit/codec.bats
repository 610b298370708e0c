#!/usr/bin/env bats
# The two halves of the codec, against each other.

load ../lib/unit

@test "any log unpacks to itself, none grows, and damage does no harm" {
	grep -qw avx2 /proc/cpuinfo || skip "the codec needs AVX2"
	unit codec.c -march=haswell "$ROOT"/runtime/codec/*.c -llz4
}
