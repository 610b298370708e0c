#!/usr/bin/env bats
# The structures under mttrace's cache analyses, against naive models.

load ../lib/unit

@test "the range map finds what a plain list finds" {
	unit range_map.c driver/mttrace/state/maps/range_map.c
}

@test "a cache level of any shape hits where a naive one does" {
	unit cache_level.c driver/mttrace/analysis/cache/{hinted_level,level}.c
}
