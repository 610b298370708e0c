#!/usr/bin/env bats
# mttrace dump.

load ../lib/helpers
load ../lib/flow

# dumped FILTER OPTION...: applies a jq filter to the array of events.
dumped() (
	set -o pipefail
	mttrace dump --format=jsonl "${@:2}" . | jq -crs "$1"
)

@test "events have the fields of their kinds" {
	traced_run known.c -O1

	check "[10,\"fill\",\"known.c\",$(line_of fill-store),4,1]" \
		dumped '[length] + (.[0] | [.function, .file, .line, .size, .thread])' \
		--fn=fill --kind=store
	check '["start","stop"]' dumped 'map(.label)' --kind=mark
	check '["return"]' dumped 'map(.how) | unique' --kind=leave
	check '[["bump","main"]]' dumped 'map([.function, .inlined_in]) | unique' --fn=bump
	check 8 dumped "map(select(.to_line == $(line_of case-1))) | length" --kind=branch
}

@test "--address takes whatever touches a byte of the range" {
	local table
	traced_run known.c -O1
	table=$(dumped '.[0].address' --fn=fill --kind=store)

	check 1 dumped length --kind=store --address=$((table + 3))
	check 2 dumped length --kind=store --address=$((table + 3))-$((table + 4))
	check 10 dumped length --kind=store --address="$table+40"
	expect_notice 0 'no events at that address' dump --address=0x10 .
}

@test "--head and --tail cut the filtered events" {
	traced_run known.c

	check "$(dumped '.[:7]')" dumped . --head=7
	check "$(dumped '.[-7:]' --fn=fib)" dumped . --fn=fib --tail=7
	check "$(dumped '.[5:7]')" dumped . --head=7 --tail=2
	check "$(dumped .)" dumped . --tail=1000000
	check '[]' dumped . --head=0
}

@test "CSV has the fields of JSONL" {
	traced_run known.c --mt-trace=+value,+time
	mttrace dump --format=csv --fn=fill . >events.csv

	# shellcheck disable=SC2016 # The variable is jq's.
	check "$(dumped 'map(del(.args) | map_values(tostring))' --fn=fill)" jq -cRn '
		[inputs | split(",")] | .[0] as $keys | .[1:] |
		map([$keys, .] | transpose | map(select(.[1] != "") | {(.[0]): .[1]}) |
			add | del(.args))' events.csv
}

@test "text shows calls, values, variables and source" {
	traced_run known.c -O1 -g --mt-trace=+value

	expect_line 'enter +half\(3\.0\)$' mttrace dump .
	expect_line 'leave +half = 1\.5$' mttrace dump .
	expect_line "^known.c:$(line_of fill-store) +fill +store +0x[0-9a-f]+ +4 B +table\\+36 = 9\$" \
		mttrace dump .
	expect_line '// table\[i\] = i;' mttrace dump --source .
}

@test "labels and names stay text" {
	traced_run awkward.cc

	check $'a "mark", with\na \\ and \e[31m \xef\xbf\xbd' dumped '.[].label' --kind=mark
	expect_line 'with\\x0aa \\ and \\x1b\[31m' mttrace dump --kind=mark .
	expect_line ',"a ""mark"", with$' mttrace dump --kind=mark --format=csv .
	expect_line ',"Pair<int, char>::operator\(\)\(int, char const\*\) const",' \
		mttrace dump --format=csv .
}
