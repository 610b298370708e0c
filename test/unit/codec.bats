#!/usr/bin/env bats
# The two halves of the codec, against each other.

load ../lib/unit

@test "any log unpacks to itself, none grows, and damage does no harm" {
	unit codec.c "$ROOT"/runtime/codec/*.c -llz4
}
