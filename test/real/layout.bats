#!/usr/bin/env bats
# The guide to making a program faster, which applies layout's advice to cJSON.
# shellcheck disable=SC2154

load ../lib/examples

# fastest_run PROGRAM: the least CPU time of five runs, in seconds.
fastest_run() {
	local TIMEFORMAT=%3U
	for _ in 1 2 3 4 5; do
		{ time "$1" 100 >/dev/null; } 2>&1
	done | sort -g | head -n 1
}

# plain_build OUTPUT DIRECTORY
plain_build() {
	"$REFERENCE_CC" -O2 -I"$2" -o "$1" "$ROOT/test/real/programs/cjson.c" "$2/cjson/cJSON.c" -lm
}

@test "the guide works as shown, and cJSON then misses within 5% of the prediction" {
	local predicted actual
	run_examples share/doc/guide-make-it-faster.md
	((commands_run >= 10))
	predicted=$(mttrace layout --format=json before | jq '.rows[0].predicted_misses')
	mttrace compare --format=json before after >change.json
	actual=$(jq .after.l1_misses change.json)
	check true jq '.after.l1_misses < 0.95 * .before.l1_misses' change.json
	check true jq -n "$predicted - $actual | fabs < 0.05 * $actual"

	"$ROOT/test/real/debian-source" cjson original/cjson
	plain_build old original
	plain_build new .
	echo "# L1 misses: $(jq .before.l1_misses change.json) before, $predicted predicted," \
		"$actual after; run time: $(fastest_run ./old) s, then $(fastest_run ./new) s" >&3
}
