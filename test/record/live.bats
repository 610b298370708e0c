#!/usr/bin/env bats
# With '-- PROGRAM', a question that needs one pass is answered as it runs.
# shellcheck disable=SC2153,SC2154

load ../lib/record

# A small limit makes many small rounds, and a trace on disk would overrun it.
live() { MTCC_LIMIT=3M launch mttrace "$@"; }

# prepare_rounds [MTCC-OPTION]
prepare_rounds() {
	cp "$PROGRAMS/late.c" "$BATS_FILE_TMPDIR"
	(cd "$BATS_FILE_TMPDIR" && { [ -e late.o ] || mtcc -O2 -g -c late.c; })
	PROGRAM=$BATS_FILE_TMPDIR/rounds$#
	[ -e "$PROGRAM" ] || mtcc -O2 -g -pthread "$PROGRAMS/rounds.c" "$@" \
		"$BATS_FILE_TMPDIR/late.o" -o "$PROGRAM"
}

# like_recorded FILTER MODE COMMAND...: the live answer is the recorded one.
like_recorded() {
	local expected actual
	[ -d "$2" ] || mttrace record -o "$2" -- "$PROGRAM" "$2" 3000000 2>/dev/null || true
	expected=$(mttrace "${@:3}" --format=json "$2" | jq -c "$1")
	actual=$(live "${@:3}" --format=json -- "$PROGRAM" "$2" 3000000 | jq -c "$1")
	same "${*:2}" "$actual" "$expected"
	[[ $actual == *[1-9]* ]]
}

COUNTS='[.loads, .stores, .branches, .calls, .allocs, .frees, .threads, .processes, .complete, .signal]'
OBJECTS='[.objects[] | [.object, .reads, .writes]] | sort'

@test "counts are those of a recorded run, far past MTCC_LIMIT" {
	prepare_rounds
	for mode in recur share_block take_signals fork_and_wait crash; do
		like_recorded "$COUNTS" $mode stats
	done
	(($(cat recur/*.mtt | wc -c) > 3 * 1024 * 1024))
}

@test "frames, blocks and late globals keep their names from round to round" {
	prepare_rounds
	for mode in recur share_block fork_and_wait; do
		like_recorded "$OBJECTS" $mode objects
		like_recorded "$OBJECTS" $mode objects --jobs=1
	done
}

@test "each one-pass command sees a unit that starts late, through the filters" {
	# The strings that main() gives to libc lie differently in each run, and may
	# cross a cache line in only one of two.
	prepare_rounds --mt-rule='trace fn=main events=mem,branch,call'
	like_recorded '[.rows[] | [.function, .reads, .writes]] | sort' recur cache --by=function
	like_recorded '[.rows[] | [.line, .field]] | sort' recur cache --by=line,field --fn=late
	like_recorded .stores recur stats --under=descend
	like_recorded .stores share_block stats --thread=3
	like_recorded .touches recur reuse
	for command in annotate edges calls 'calls --tree' loops; do
		# shellcheck disable=SC2086
		like_recorded .rows recur $command
	done
	like_recorded '.levels[0] | (.read_misses + .write_misses) / .mpki | round' recur cache --mpki
}

@test "heap, check and locks answer as they do on a recorded run" {
	prepare_rounds
	like_recorded '[.allocations, .peak_bytes, .leaked_bytes]' share_block heap
	like_recorded '[.rows[] | [.problem, .function, .line]] | sort' misbehave check
	like_recorded '[.rows[] | [.object, .acquisitions]]' misbehave locks
}

@test "events are exported as the program runs" {
	prepare_rounds
	mttrace record -o recur -- "$PROGRAM" recur 3000000
	for question in 'export --to=folded' 'export --to=din --fn=descend' \
		'dump --format=csv --kind=store --fn=late'; do
		# shellcheck disable=SC2086
		mttrace $question recur >recorded
		# shellcheck disable=SC2086
		live $question -- "$PROGRAM" recur 3000000 >streamed 2>errors
		[ -s streamed ]
		same "$question" "$(wc -l <streamed)" "$(wc -l <recorded)"
		run -1 grep limit errors
	done
}

@test "code that only counts is read when it has ended" {
	mtcc -O2 -pthread --mt-trace=counts "$PROGRAMS"/{rounds,late}.c -o counted
	PROGRAM=./counted like_recorded "$COUNTS" recur stats
}

@test "a long run takes no more memory than a short one" {
	prepare_rounds
	for amount in 10000000 60000000; do
		live stats --format=json -- "$PROGRAM" recur $amount >answer
		same complete "$(jq .complete answer)" true
		(($(jq .bytes answer) < 3 * 1024 * 1024))
	done
}

# bats test_tags=unsanitized
@test "any cap on address space that lets the program start spares it" {
	local kibibytes status stopped=0 whole=0
	prepare_rounds
	for ((kibibytes = 3000; whole == 0 && kibibytes < 20000; kibibytes += 250)); do
		status=0
		(ulimit -v $kibibytes && MTCC_OUT=capped.mtt exec "$PROGRAM" recur 300000) \
			2>errors || status=$?
		if grep -q 'mtcc: out of memory' errors; then
			same "the status under $kibibytes KiB" $status 0
			stopped=$((stopped + 1))
		elif ((status == 0)); then
			whole=$(mttrace stats --format=json capped.mtt | jq 'select(.complete).stores')
		fi
	done
	((stopped > 0 && whole > 300000))
}

@test "the program runs on if mttrace is killed" {
	prepare_rounds
	MTCC_LIMIT=3M run -137 mttrace stats -- "$PROGRAM" outlive_reader 3000000
	[ -e survived ]
	[[ $output != *mtcc:* ]]
}

@test "a program that is killed at any moment agrees with its own count" {
	prepare killed
	for microseconds in 1 300 5000 20000 45000; do
		stores=$(live stats --format=json --fn=count_for_ever -- ./killed $microseconds |
			jq 'if .complete then -9 else .stores end')
		counted=$(od -An -tu8 count)
		((stores - counted == 0 || stores - counted == 1)) ||
			same "stores after $microseconds microseconds" "$stores" "$counted"
	done
}
