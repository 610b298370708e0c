#!/usr/bin/env bats
# A trace is called complete if, and only if, nothing is missing from it.
# shellcheck disable=SC2154

load ../lib/record

prepare_endings() {
	local program=$BATS_FILE_TMPDIR/endings
	[ -e "$program" ] || {
		"$REFERENCE_CC" -O1 -c "$PROGRAMS/leave.c"
		mtcc -O2 -pthread "$PROGRAMS/endings.c" leave.o -o "$program"
	}
	ln "$program" .
}

summary() { mttrace stats --format=json "$@" | jq -c '[.stores, .complete]'; }

teardown() { [ -z "${WORKING_PID-}" ] || kill "$WORKING_PID" 2>/dev/null || true; }

start_working() {
	coproc WORKING { exec ./endings keep_working "$1" 3>&-; }
	read -r _ <&"${WORKING[0]}"
}

@test "an exit from untraced code ends a trace properly" {
	prepare_endings
	./endings leave_untraced 0
	check '[100,true]' summary --fn=work
	check '[100,true]' summary --fn=work -- ./endings leave_untraced 1
	mttrace record -o raw -- ./endings leave_untraced 1
	check '[100,true]' summary --fn=work raw
}

@test "a daemon's work is counted, or is known to be missing" {
	prepare_endings
	for _ in {1..10}; do
		check '[5,true]' summary --fn=child_work -- ./endings become_daemon 20000
	done
	check '[0,false]' summary --fn=child_work -- ./endings become_daemon 2000000
	check '[100,false]' summary --fn=work -- sh -c \
		'./endings leave_untraced 0; sleep 2 >/dev/null 2>&1 3>&- &'
}

@test "a child that cannot write its trace makes its parent's incomplete" {
	prepare_endings
	chmod 755 .
	run -0 --separate-stderr ./endings lose_child
	chmod 755 .
	expect_complaint '*permission denied*'
	expect_stat complete false
	run -0 mttrace stats
	[[ $output == *"child process could not write"* ]]
}

@test "a trace whose end has become zeros is not called complete" {
	prepare_endings
	for mode in end_with_thread crash; do
		MTCC_OUT=whole ./endings $mode || true
		size=$(stat -c %s whole)
		[[ $(summary whole) == *true* ]]
		for kept in $(seq 2000 $((size / 23)) $((size - 100))); do
			head -c "$kept" whole >zeroed.mtt
			truncate -s "$size" zeroed.mtt
			[[ $(summary zeroed.mtt) == *false* ]]
		done
	done
}

@test "the trace of a running program is not called damaged" {
	prepare_endings
	start_working 100000
	for _ in {1..8}; do
		run -0 --separate-stderr summary --fn=work ./*.mtt
		[[ $stderr == *"still running" && $output =~ ^\[[0-9]{7,},false ]]
	done
}

@test "the ring of a running program has its latest events" {
	prepare_endings
	MTCC_RING=256k start_working 2000000
	for _ in {1..20}; do
		run -0 --separate-stderr mttrace dump --tail=3 --kind=store ./*.mtt
		[[ $stderr == *"still running" && ${#lines[@]} -ge 3 && $output == *store* ]]
	done
}

@test "a trace names its modules, so that addr2line can place a pc" {
	echo 'volatile int cell;
		void touch(void) { cell = 1; }' >library.c
	echo 'void touch(void); volatile int own;

		int main(void) { own = 1; touch(); }' >main.c
	options=(-O1 -gdwarf-4 --mt-trace=+pc '-Wl,--build-id')
	mtcc "${options[@]}" -shared -fPIC library.c -o libtouch.so
	mtcc "${options[@]}" -fPIE -pie main.c ./libtouch.so
	./a.out
	mttrace stats --format=json >stats.json
	while read -r function file place; do
		pc=$(query "$function" store '.[0].pc')
		read -r load id < <(jq -r --arg path "$(pwd -P)/$file" \
			'.modules[] | select(.path == $path) | "\(.load_address) \(.build_id)"' stats.json)
		same "build id" "$id" "$(readelf -n "$file" | sed -n 's/.*Build ID: //p')"
		[[ $(addr2line -s -e "$file" "$(printf %x $((pc - load)))") == "$place"* ]]
	done <<<$'main a.out main.c:3\ntouch libtouch.so library.c:2'
}
