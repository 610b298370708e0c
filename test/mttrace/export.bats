#!/usr/bin/env bats
# mttrace export, and the example client of libmttrace.

load ../lib/helpers
load ../lib/flow

timeline() (
	set -o pipefail
	mttrace export --to=perfetto . | jq -cr ".traceEvents | $1"
)

# Whether on each track time never goes back, and each E closes the last B.
# shellcheck disable=SC2016
WELL_FORMED='map(select(.ph == "B" or .ph == "E")) | group_by([.pid, .tid]) |
	all(map(.ts) == (map(.ts) | sort) and
		reduce .[] as $event ([];
			if $event.ph == "B" then . + [$event.name]
			elif .[-1] == $event.name then .[:-1] else . + [0] end) == [])'

# annotated FUNCTION [OPTION...]: its costs, as callgrind_annotate gives them.
annotated() {
	callgrind_annotate --threshold=100 --auto=no --show-percs=no "${@:2}" profile |
		sed -En "s/,//g; s/ +/ /g; s/^ ?([0-9 ]+) [^ ]*$1( .*)?\$/\\1/p"
}

# accesses FORMAT [OPTION...]: a line for each, by jq, from dump.
accesses() {
	mttrace dump --format=jsonl --kind=load,store "${@:2}" . | jq -r "$1"
}

@test "perfetto: calls nest on a track for each thread" {
	traced_run crowd.c --mt-trace=time
	check true timeline "$WELL_FORMED"
	check '[1,10,100,1000]' timeline \
		'map(select(.ph == "B" and .name == "work")) | group_by([.pid, .tid]) | map(length) | sort'

	traced_run maze.c --mt-trace=time
	check true timeline "$WELL_FORMED"
	check "$(rows '.[].total_ns' calls --fn=main)" timeline \
		'map(select(.name == "main").ts * 1000 | round) | .[1] - .[0]'
}

@test "perfetto: marks, arguments and results are there, even without time" {
	traced_run known.c --mt-trace=+value

	check true timeline "$WELL_FORMED"
	check '["start","stop"]' timeline 'map(select(.ph == "i").name)'
	check '[{"arguments":"3.0"},{"result":"1.5"}]' timeline 'map(select(.name == "half").args)'
	expect_notice 0 'only the order' export --to=perfetto .

	traced_run awkward.cc
	check 'a "mark"' timeline '.[] | select(.ph == "i").name[:8]'
}

@test "folded: each stack has its own weight" {
	weight() { mttrace export --to=folded "$@" . | awk '{ n += $NF } END { printf "%.0f\n", n }'; }
	traced_run known.c --mt-trace=+time

	same calls "$(mttrace export --to=folded --weight=calls . | LC_ALL=C sort)" 'main 1
main;classify 20
main;fib 15
main;fill 1
main;half 1'
	check "$(rows '.[].total_ns' calls --fn=main)" weight
	check $(($(statistic loads) + $(statistic stores))) weight --weight=accesses
	expect_line '^main;bump [0-9]+$' mttrace export --to=folded --weight=accesses .
}

@test "folded: misses are those of cache, for any geometry" {
	traced_run known.c

	same misses "$(mttrace export --to=folded --weight=misses --l1=128,1,32 . |
		sed 's/.*;//' | LC_ALL=C sort)" \
		"$(rows 'map(select(.misses > 0) | "\(.function) \(.misses)") | sort[]' \
			cache --by=function --l1=128,1,32)"
	expect_notice 2 'only for' export --to=din --l1=128,1,32 .
}

@test "callgrind: static functions of one name have an id each" {
	echo 'static int f(void) { return 0; } int g(void); int main(void) { return f() + g(); }' >a.c
	echo 'static int f(void) { return 0; } int g(void) { return f(); }' >b.c
	mtcc a.c b.c
	./a.out

	same ids "$(mttrace export --to=callgrind . | grep -o '^fn=([0-9]*)' | sort -u | wc -l)" 4
}

@test "callgrind: callgrind_annotate finds the costs that mttrace does" {
	costs() {
		{ mttrace stats --format=json "$@" . && mttrace cache --format=json "$@" .; } | jq -rs '
			(.[0] | [.loads, .stores, .branches, .calls]) +
			(.[1].levels | map(.read_misses + .write_misses)) | join(" ")'
	}
	traced_run known.c
	mttrace export --to=callgrind -o profile .

	check "$(costs)" annotated 'PROGRAM'
	check "$(costs --fn=classify)" annotated :classify
	check "$(costs)" annotated :main --inclusive=yes
	check "$(costs --fn=fib)" annotated :fib --inclusive=yes
	expect_line '=> .*known.c:classify \(20x\)' callgrind_annotate profile
	same warnings "$(callgrind_annotate profile 2>&1 >/dev/null)" ''

	traced_run maze.c --mt-trace=time
	mttrace export --to=callgrind -o profile .
	check "$(rows '.[].total_ns' calls --fn=hall)" cut -d' ' -f1 <(annotated :hall --inclusive=yes)
}

@test "lackey and din have each access, in order" {
	traced_run known.c

	check "$(accesses '" \(.kind[:1] | ascii_upcase) \(.address[2:]),\(.size)"')" \
		mttrace export --to=lackey .
	check "$(accesses '"\({load: 0, store: 1}[.kind]) \(.address[2:])"' --fn=fib)" \
		mttrace export --to=din --fn=fib .

	traced_run known.c -no-pie
	expect_line '^ S 00[0-9a-f]{6},4$' mttrace export --to=lackey .
}

@test "--split cuts accesses at its multiples" {
	local first
	traced_run known.c -O1
	first=$(accesses .address --fn=fill --head=1)

	same pieces "$(mttrace export --to=lackey --fn=fill --split=2 .)" \
		"$(printf ' S %x,2\n' $(seq $((first)) 2 $((first + 38))))"
	check "$(mttrace export --to=din .)" mttrace export --to=din --split=4K .
}

@test "bin is laid out as the manual says" {
	local offset size length
	traced_run known.c
	mttrace export --to=bin -o run.bin .
	read -r offset size length < <(od -An -w24 -j8 -N24 -tu8 run.bin)
	tail -c+33 run.bin | head -c "$length" >sites.csv

	same magic "$(head -n1 run.bin)" MTTBIN1
	same records "$(od -An -v -j"$offset" -w"$size" -tu4 run.bin | awk '
		NR == FNR { line[$1] = $5; next }
		{ printf "%.0f %d %d %d %d %d\n", $1 + $2 * 2^32, $3, line[$5], $6, $7, $8 }
		' FS=, sites.csv FS=' ' -)" \
		"$(accesses '"\(.address) \(.size) \(.line) \(.pid) \(.thread) \({load: 0, store: 1}[.kind])"' |
			xargs printf '%d %d %d %d %d %d\n')"
	same "--kind" "$(mttrace export --to=bin --kind=enter . | wc -c)" $((offset + 38 * size))
}

# bats test_tags=unsanitized
@test "the example client finds the store that strides over pages" {
	"$REFERENCE_CC" -I"$ROOT/runtime/include" -o pages "$EXAMPLES/pages.c" \
		-L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lmttrace
	echo 'volatile char grid[8][4096];
		int main(void) { for (int i = 0; i < 8; i++) grid[i][0] = 1; }' >columns.c
	mtcc -O1 columns.c
	./a.out

	check 'columns.c:2: 7 of 8 stores change page' ./pages ./*.mtt
	run -2 ./pages columns.c
}
