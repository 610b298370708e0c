# Shared by the suites of objects, cache, reuse and sharing.

# program NAME [ARG...]: makes ./NAME from programs/memory/NAME.c.
program() { mtcc -O2 -g -pthread -o "$1" "$PROGRAMS/memory/$1.c" "${@:2}"; }

# trace COMMAND...: runs it, and leaves run.mtt.
trace() { MTCC_OUT=run.mtt launch "$@"; }

# ask FILTER COMMAND [OPTION...]: a part of the answer about run.mtt.
ask() (
	set -o pipefail
	mttrace "${@:2}" --format=json run.mtt | jq -cr "$1"
)

# expect_answer EXPECTED FILTER COMMAND [OPTION...]
expect_answer() { check "$1" ask "${@:2}"; }

# Leaves run.mtt's accesses in ./accesses, for ./naive, which it builds.
prepare_naive() (
	set -o pipefail
	[ -x naive ] || "$REFERENCE_CC" -O2 -o naive "$PROGRAMS/memory/naive.c"
	mttrace dump --kind=load,store --format=jsonl run.mtt |
		jq -r '"\(.thread) \(.kind) \(.address) \(.size)"' >accesses
	[ -s accesses ]
)

# peak_memory COMMAND...: in KiB.
peak_memory() {
	/usr/bin/time -f %M -o peak "$@" >/dev/null 2>&1 && cat peak
}

# expect_steady_memory COMMAND [OPTION...]: ten times the run takes no more. With
# a second job, how far reading gets ahead depends on the scheduler, up to a limit.
expect_steady_memory() {
	local short long
	program sweep
	trace ./sweep 1000
	short=$(peak_memory mttrace "$@" --jobs=1 run.mtt)
	trace ./sweep 10000
	long=$(peak_memory mttrace "$@" --jobs=1 run.mtt)
	echo "$short KiB, then $long KiB"
	((long < short + 4096))
	(($(peak_memory mttrace "$@" --jobs=2 run.mtt) < short + 65536))
}
