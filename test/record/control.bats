#!/usr/bin/env bats
# Where and how much a program records: the MTCC_ variables and <mtcc.h>.
# shellcheck disable=SC2154

load ../lib/record

size_of_trace() { stat -c %s ./*.mtt; }

@test "MTCC_OUT expands the name, the process, the host and a percent sign" {
	prepare control
	pid=$(MTCC_OUT='%e-%p-%h-%%.mtt' ./control work 5)
	same traces "$(traces)" "./control-$pid-$(uname -n)-%.mtt"
	expect_stores seen 5
}

@test "MTCC_OUT=off writes nothing and says nothing" {
	prepare control
	MTCC_OUT=off run -0 --separate-stderr ./control work "$LONG_RUN"
	same files "$(ls)" control
	same "standard error" "$stderr" ""
}

@test "traces go where the program started, wherever it goes later" {
	prepare control
	launch ./control wander
	expect_total stores seen $((LONG_RUN + 5))
	expect_stat processes 2
}

@test "a fixed name is reused by the next run, but not taken from a live one" {
	prepare control
	export MTCC_OUT=run.mtt
	./control work 5
	./control work 7
	same traces "$(traces)" ./run.mtt
	expect_stores seen 7

	coproc ./control linger 1 3>&-
	first=$COPROC_PID
	read -r _ <&"${COPROC[0]}"
	pid=$(./control work 9)
	echo >&"${COPROC[1]}"
	wait "$first"
	same traces "$(traces)" "./run.$pid.mtt ./run.mtt"
	expect_query seen store 'tally(.pid)' '[2,9]'
}

@test "a place that cannot be written costs one line" {
	prepare control
	MTCC_OUT=missing/t.mtt run -0 --separate-stderr ./control work "$LONG_RUN"
	expect_complaint '*missing/t.mtt: no such directory*MTCC_OUT*'
	mkdir folder
	MTCC_OUT=folder run -0 --separate-stderr ./control work 1
	expect_complaint '*folder: it is a directory*'
	device full
	MTCC_OUT=full run -0 --separate-stderr ./control work 1
	expect_complaint '*full: it is not a regular file*'
}

@test "a file size limit costs one line, and marks the trace" {
	prepare control
	run -0 --separate-stderr limited -f 300 ./control work "$LONG_RUN"
	expect_complaint '*file size limit*'
	expect_stat complete false
	expect_query '*' gap 'map(.why)' '["unwritable"]'
}

@test "a write that finds the device full costs one line, and marks the trace" {
	prepare confined
	run -0 --separate-stderr launch ./confined fail_writes
	expect_complaint '*disk is nearly full; recording has stopped*'
	expect_stores before 5
	expect_stat complete false
	expect_query '*' gap 'map(.why)' '["unwritable"]'
}

@test "recording stops before a small disk is full" {
	prepare control
	unshare -rm true || skip "cannot mount a file system here"
	mkdir disk
	run -0 --separate-stderr unshare -rm sh -ec '
		mount -t tmpfs -o size=1m none disk
		MTCC_OUT=disk/t.mtt ./control work 1000000
		echo still room >disk/note
		cp disk/t.mtt .'
	expect_complaint '*disk is nearly full*'
	expect_stat complete false
	(($(total stores seen) > 100000))
}

@test "the program outlives the emptying of its trace" {
	prepare control
	for delay in 0 0.01 0.02 0.03; do
		coproc ./control linger 30000000 2>errors 3>&-
		program=$COPROC_PID
		read -r _ <&"${COPROC[0]}"
		echo >&"${COPROC[1]}"
		sleep "$delay"
		truncate -s 0 ./*.mtt
		wait "$program"
		(($(wc -l <errors) <= 1))
		forget_traces
	done
}

@test "MTCC_LIMIT keeps the start of the run, and names MTCC_RING once" {
	prepare control
	for limit in 600k 600KiB 0.586M 614400; do
		MTCC_LIMIT=$limit run -0 --separate-stderr ./control work "$LONG_RUN"
		expect_complaint '*size limit*MTCC_RING*'
		(($(size_of_trace) <= 614500 && $(total stores seen) > 150000))
		expect_stat complete false
		forget_traces
	done
}

@test "a bad value is named, and the default is used" {
	prepare control
	for setting in MTCC_LIMIT=lots MTCC_LIMIT=-1 MTCC_RING=1x MTCC_START=soon \
		MTCC_LIMIT=99999999999999999999 MTCC_OUT=%q.mtt MTCC_SAMPLE=0% \
		MTCC_SAMPLE=101% MTCC_SAMPLE=5; do
		run -0 --separate-stderr env "$setting" ./control work 5
		expect_complaint "$setting *"
		expect_stores seen 5
		forget_traces
	done
}

@test "MTCC_RING keeps the end of a run that crashes, with its call stack" {
	prepare control
	MTCC_RING=256k run -139 launch ./control crash_late 20000000
	(($(size_of_trace) < 2 * 262144))
	expect_stores last_work 100
	expect_query '*' 'gap|signal' 'map(.why // .function)' '["ring","inner"]'
	expect_stat complete false
	run -0 --separate-stderr mttrace history --crash
	[[ $output == *inner*crash_late*main* ]]
}

@test "a ring that never wraps is a whole trace" {
	prepare control
	MTCC_RING=16M ./control work "$LONG_RUN"
	expect_total stores seen "$LONG_RUN"
	expect_stat complete true
}

@test "a pause leaves a gap, and the trace is still whole" {
	prepare control
	./control pause_once
	expect_stores seen 7
	expect_stores unseen 0
	expect_query '*' 'gap|mark' 'map(.why // .label)' '["paused","resumed"]'
	expect_stat complete true
}

@test "a pause holds for every thread" {
	prepare control
	launch ./control pause_other
	expect_stores seen 3
	expect_stores unseen 0
}

@test "MTCC_START=paused waits for mtcc_resume" {
	prepare control
	MTCC_START=paused ./control pause_once
	expect_stores seen 4
	expect_stores unseen 0
}

@test "a set-group-ID program ignores the variables and records nothing" {
	prepare control
	cp control privileged
	cp "$(command -v id)" probe
	if ! { chgrp 65534 privileged probe && chmod g+s privileged probe &&
		[ "$(./probe -g)" = 65534 ]; }; then
		skip "cannot make a set-group-ID program here"
	fi
	MTCC_OUT=t.mtt MTCC_LIMIT=bad run -0 --separate-stderr ./privileged work 5
	same traces "$(traces)" './*.mtt'
	same "standard error" "$stderr" ""
}
