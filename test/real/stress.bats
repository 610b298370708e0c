#!/usr/bin/env bats
# Every command, the debugger included, under damage, kills, full disks and caps
# on memory. Each must answer rightly, or say what is wrong; none may crash or hang.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$PROGRAMS/workers.c" .
	mtcc -O1 -g -pthread workers.c -o workers
	mtcc -O1 -g -pthread --mt-standby workers.c -o standby
	mtcc -O0 -g -pthread --mt-trace=+state workers.c -o with-state
	MTCC_OUT=default.mtt ./workers 5000
	MTCC_OUT=state.mtt ./with-state 1500
	cat >script <<-'END'
		goto start
		break replace
		continue 100
		bt
		watch found
		continue
		why found
		delete
		goto end
		reverse-step 20
		print table[7]
	END
}

teardown() { [ -z "${SERVER-}" ] || kill "$SERVER" 2>/dev/null || true; }

commands() { mttrace --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p' | grep -vx record; }

# words_for COMMAND: sets $words to a use of it, and $trace to the trace to add.
words_for() {
	trace=default.mtt
	case $1 in
	debug) words=(debug) trace=state.mtt ;;
	check | sharing) words=("$1" --format=json) ;; # As text, these would be empty.
	history) words=(history --global=found) ;;
	diff | compare) words=("$1" "$BATS_FILE_TMPDIR/default.mtt") ;;
	dump) words=(dump --window=60%..61%) ;;
	export) words=(export --to=parquet --window=60%..65%) ;;
	*) words=("$1") ;;
	esac
}

# ask COMMAND [WRAPPER...]: about the copy of the trace in this directory. It
# sets $status, and leaves what was printed in ./answer and ./notices.
ask() {
	words_for "$1"
	status=0
	rm -f answer
	timeout -k 2 120 "${@:2}" mttrace "${words[@]}" --jobs=3 -o answer "$trace" \
		<"$BATS_FILE_TMPDIR/script" 2>notices 3>&- || status=$?
}

copy_traces() { cp "$BATS_FILE_TMPDIR"/*.mtt .; }

# expect_notice WHAT PATTERN: the last command ended by itself, and said this.
expect_notice() {
	if ((status > 2)) || ! grep -qiE "$2" notices; then
		same "$1, with status $status" "$(cat notices)" "a notice with $2"
	fi
}

# expect_right_or_refused WHAT EXPECTED-FILE PATTERN
expect_right_or_refused() {
	if [ -e answer ]; then
		same "$1, with status $status" "$((status <= 1)) $(cksum <answer)" "1 $(cksum <"$2")"
	else
		expect_notice "$1" "$3"
	fi
}

# overwrite TRACE: in five places, chosen by $RANDOM.
overwrite() {
	local size
	size=$(stat -c %s "$1")
	for _ in {1..5}; do
		printf 'damage%s' $RANDOM |
			dd of="$1" bs=1 seek=$((size * RANDOM / 32768)) conv=notrunc status=none
	done
}

@test "damage anywhere is reported, or else changes no answer" {
	RANDOM=1
	for command in $(commands); do
		copy_traces
		ask "$command"
		mv answer expected
		for seed in {1..4}; do
			copy_traces
			overwrite $trace
			ask "$command"
			cmp -s answer expected || expect_notice "$command, seed $seed" damaged
		done
	done
}

@test "a trace that was cut short is never taken for a whole one" {
	for command in $(commands); do
		for percent in 0 3 70; do
			copy_traces
			words_for "$command"
			truncate -s $(($(stat -c %s $trace) * percent / 100)) $trace
			ask "$command"
			expect_notice "$command at $percent%" 'cut short|damaged|empty|incomplete'
		done
	done
}

@test "a trace that is emptied or replaced while it is read does no harm" {
	for command in $(commands); do
		for delay in 0.01 0.04; do
			copy_traces
			words_for "$command"
			(sleep $delay && cp "$ROOT/test/samples/1/default.mtt" $trace) 3>&- &
			ask "$command"
			wait $!
			((status <= 2)) || same "$command after $delay s" "$status $(cat notices)" 'status 0 to 2'
		done
	done
}

# bats test_tags=unsanitized
@test "under a cap on memory, each answer is right or is refused" {
	copy_traces
	for command in $(commands); do
		ask "$command"
		mv answer expected
		for megabytes in 30 45 60 90 140 220 400; do
			ask "$command" prlimit --as=$((megabytes << 20))
			expect_right_or_refused "$command in $megabytes MiB" expected 'out of memory'
		done
	done
}

# on_disk KIBIBYTES COMMAND...: ./disk, which is TMPDIR, has that much room and
# an old answer. The names of its files, and its answer, are kept in ./left.
on_disk() {
	mkdir -p disk
	TMPDIR=$PWD/disk unshare -rm sh -c '
		mount -t tmpfs -o size=$(($1 * 1024 + 1)) none disk && echo old >disk/answer
		shift
		timeout -k 2 120 "$@"
		status=$?
		{ ls -A disk && cat disk/answer; } >left
		exit $status' - "$@" <"$BATS_FILE_TMPDIR/script" 2>notices 3>&-
}

@test "a full disk is reported, and the old answer stays" {
	unshare -rm true || skip "cannot mount a file system here"
	copy_traces
	for command in $(commands); do
		words_for "$command"
		run -2 on_disk 0 mttrace "${words[@]}" -o disk/answer $trace
		expect_notice "$command" 'disk/answer.*no space'
		same "left by $command" "$(xargs <left)" 'answer old'
	done
}

@test "a program under mttrace finishes though there is no room for its trace" {
	unshare -rm true || skip "cannot mount a file system here"
	for command in cache check sharing debug; do
		run on_disk 2000 mttrace $command -- "$BATS_FILE_TMPDIR/workers" 10000
		expect_notice "$command" '^finished$'
		[[ $command =~ cache|check ]] || expect_notice "$command" 'disk is nearly full'
		same "left by $command" "$(xargs <left)" 'answer old'
	done
}

@test "a program finishes whenever mttrace is killed" {
	RANDOM=2
	for command in cache check heap sharing; do
		for _ in {1..3}; do
			rm -f started
			mttrace $command -- sh -c ': >started; exec "$@"' - \
				"$BATS_FILE_TMPDIR/workers" 40000 2>&1 3>&- &
			until [ -e started ]; do sleep 0.002; done
			sleep 0.0$((RANDOM % 8))
			kill -9 $! || true
			wait $! || true
		done | launch grep -c '^finished$' >count
		same "runs under $command that finished" "$(cat count)" 3
	done
}

start_server() {
	"$BATS_FILE_TMPDIR/standby" 2>errors 3>&- &
	SERVER=$!
	until [ "$(find /proc/$SERVER/task -mindepth 1 -maxdepth 1 | wc -l)" -ge 2 ]; do sleep 0.01; done
}

# expect_window: one that is asked for while another closes is asked for again.
expect_window() {
	for _ in {1..100}; do
		! launch mttrace objects --format=json --pid=$SERVER --duration=30ms >answer 2>notices || break
		sleep 0.05
	done
	same "the busiest heap object, after $(cat notices)" \
		"$(jq -r 'first(.objects[] | select(.kind == "heap")).object | test("replace")' answer)" true
}

@test "a server gives a window after any number of rival and killed requests" {
	RANDOM=3
	start_server
	for _ in {1..30}; do
		for _ in 1 2; do
			timeout -s KILL 0.0$((1 + RANDOM % 9)) \
				mttrace cache --pid=$SERVER --duration=$((1 + RANDOM % 40))ms &>/dev/null 3>&- &
		done
		wait $! || true
	done
	expect_window
	same "the server's errors" "$(cat errors)" ''
}

@test "a server that is stopped or killed in a window does not keep mttrace waiting" {
	for signal in STOP KILL; do
		start_server
		(sleep 0.15 && kill -$signal $SERVER) 3>&- &
		run -0 launch mttrace stats --format=json --pid=$SERVER --duration=400ms -o answer
		(($(jq .loads answer) > 0))
		[ $signal = KILL ] || { kill -CONT $SERVER && expect_window && kill $SERVER; }
	done
}
