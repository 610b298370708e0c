#!/usr/bin/env bats
# mttrace annotate.

load ../lib/helpers
load ../lib/flow

# expect_counts TAG EXPECTED FIELDS [OPTION...]
expect_counts() {
	expect_rows "$2" ".[] | select(.line == $(line_of "$1")) | [$3]" annotate "${@:4}"
}

@test "lines have their runs, from a trace or from counts" {
	local kinds
	for kinds in branch,call branch counts; do
		traced_run known.c --mt-trace="$kinds"
		expect_counts fill-loop '[11]' .executions
		expect_counts fill-store '[10]' .executions
		expect_counts case-1 '[8]' .executions
		expect_counts never '[0]' .executions
		expect_counts unused '[0]' .executions
		expect_counts fib-test '[15]' .executions
		expect_counts bump-test '[2]' .executions
		expect_counts bump '[1]' .executions
		expect_rows '[1]' 'map(.executions) | unique' annotate --fn=half
	done
}

@test "lines have their accesses and the bias of their branches" {
	traced_run known.c -O1

	expect_counts fill-store '[0,10]' '.loads, .stores'
	expect_counts switch '[20,0.4]' '.branches, .bias'
	expect_rows "[$(statistic loads),$(statistic stores),$(statistic branches)]" \
		'[(map(.loads) | add), (map(.stores) | add), (map(.branches) | add)]' annotate
}

@test "the listing puts counts beside the source" {
	traced_run known.c

	expect_line "^ +11 +21 +11 +91% true +$(line_of fill-loop) +for \\(int i = 0; i < 10" \
		mttrace annotate .
	expect_line "^ +0 +$(line_of never) +total = -1;" mttrace annotate .
	same "--top" "$(mttrace annotate --top=2 --context=0 . | grep -cE '^ +[0-9]')" 2
}

@test "runs and binaries combine by line" {
	traced_run crowd.c
	mtcc -O2 -pthread -o optimised crowd.c
	./optimised

	expect_counts even '[1112]' .executions
}

@test "CRLF and a byte order mark read like clean source" {
	local clean
	traced_run known.c
	clean=$(mttrace annotate .)
	sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' known.c
	traced_run known.c

	check "$clean" mttrace annotate .
}

@test "source that has changed or gone is reported, and the counts remain" {
	local line
	traced_run known.c
	line=$(line_of case-1)

	touch -d tomorrow known.c
	same 'warnings after a touch' "$(mttrace annotate . 2>&1 >/dev/null)" ''
	echo '/* Edited between the build and the run. */' >>known.c
	touch -d yesterday known.c
	expect_notice 0 'known.c has changed since it was compiled' annotate .
	expect_notice 0 'known.c has changed since it was compiled' cache .

	traced_run known.c -gdwarf-4
	touch -d tomorrow known.c
	expect_notice 0 'known.c is newer than the trace' annotate .
	rm known.c
	expect_notice 0 'cannot read known.c' annotate .
	expect_line "^ +8 .* $line\$" mttrace annotate .
}
