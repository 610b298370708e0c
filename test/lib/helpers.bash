# Shared by all the suites. Each test runs in an empty directory of its own.
# The expect_* helpers look at every trace in that directory.
# shellcheck disable=SC2034

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD/bin:$PATH
EXAMPLES=$ROOT/share/examples

unset CC CXX # Exported ones would reach the build tools that tests run.
CC=mtcc
CXX=mtc++
REFERENCE_CC=${REFERENCE_CC:-clang-19}
MTTRACE=${MTTRACE:-mttrace}
PROGRAMS=$BATS_TEST_DIRNAME/programs # Those of the suite's own folder.
COMMON_PROGRAMS=$ROOT/test/lib/programs
LONG_RUN=1000000 # As in programs/work.h.

setup() {
	unset "${!MTCC_@}"
	ulimit -c 0
	mkdir "$BATS_TEST_TMPDIR"/{work,tmp}
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	cd "$BATS_TEST_TMPDIR/work" || return
}

# compiler_for SOURCE
compiler_for() { if [[ $1 == *.cc ]]; then echo "$CXX"; else echo "$CC"; fi; }

# use FILE...: copies common programs here, with the header that they share.
use() { (cd "$COMMON_PROGRAMS" && cp work.h "$@" "$OLDPWD"); }

# build FILE [ARG...]: makes ./a.out. Optimised, so that locals are not stores.
build() {
	use "$1"
	"$(compiler_for "$1")" -O2 -pthread "$@"
}

# launch COMMAND...: a hang becomes a failure.
launch() { timeout -k 2 30 "$@" 3>&-; }

# limited OPTION VALUE COMMAND...: launches under a ulimit.
limited() { (ulimit "$1" "$2" && launch "${@:3}"); }

forget_traces() { rm -f ./*.mtt; }

# same WHAT ACTUAL EXPECTED
same() {
	[ "$2" != "$3" ] || return 0
	printf '%s\n  expected: %s\n  actual:   %s\n' "$1" "$3" "$2" >&2
	return 1
}

# shows PART...: the last output has these parts, in this order.
shows() {
	local part rest=${output?}$'\n'
	for part; do
		if [[ $rest != *"$part"* ]]; then
			printf 'missing: %s\nfrom:\n%s\n' "$part" "$output" >&2
			return 1
		fi
		rest=${rest#*"$part"}
	done
}

# events FUNCTION [KIND]: FUNCTION is a glob. grep is for speed: jq is slow.
events() (
	set -o pipefail
	"$MTTRACE" dump --format=jsonl --fn="$1" ./*.mtt |
		{ LC_ALL=C grep -E "\"kind\" *: *\"(${2:-[a-z]+})\"" || [ $? = 1 ]; }
)

# count KIND FUNCTION
count() (
	set -o pipefail
	events "$2" "$1" | wc -l
)

# statistic KEY
statistic() (
	set -o pipefail
	"$MTTRACE" stats --format=json ./*.mtt | jq ".$1"
)

# query FUNCTION KIND FILTER: applies a jq filter to the array of events.
query() (
	set -o pipefail
	events "$1" "$2" | jq -crs '
		def digits: ascii_downcase | ltrimstr("0x");
		def number: digits | explode |
			reduce .[] as $c (0; . * 16 + $c - (if $c > 57 then 87 else 48 end));
		def unpadded: "0x" + (digits | sub("^0+(?=.)"; ""));
		def tally(key): group_by(key) | map(length) | sort;
		'"$3"
)

# check EXPECTED COMMAND...: COMMAND succeeds and prints EXPECTED.
check() {
	local actual
	actual=$("${@:2}") || return
	same "${*:2}" "$actual" "$1"
}

expect_stores() { check "$2" count store "$1"; } # FUNCTION N
expect_calls() { check "$2" count enter "$1"; }  # FUNCTION N
expect_stat() { check "$2" statistic "$1"; }     # KEY VALUE
expect_query() { check "$4" query "${@:1:3}"; }  # FUNCTION KIND FILTER RESULT

# expect_exits FUNCTION HOW N: FUNCTION is left N times, always in that way.
expect_exits() {
	expect_query "$1" leave '[length] + (map(.how) | unique)' "[$3,\"$2\"]"
}

# expect_path WORD...: all entries and exits, in order, of the functions named.
# "+f" enters f, "-f" returns from it and "-f:unwind" leaves it in another way.
expect_path() {
	local names
	names=$(printf '%s\n' "$@" | sed 's/^.//; s/:.*//' | jq -R . | jq -cs unique)
	expect_query '*' 'enter|leave' "map(select(.function | IN(${names}[])) |"'
		if .kind == "enter" then "+\(.function)"
		elif .how == "return" then "-\(.function)"
		else "-\(.function):\(.how)" end) | join(" ")' "$*"
}

# like_reference ARG...: the same output and status as the reference compiler,
# but for the name that each gives itself in a message.
like_reference() {
	same "cc $*" "$(answer "$CC" "$@")" "$(answer "$REFERENCE_CC" "$@")"
}

answer() {
	local status=0
	"$@" 2>"$BATS_TEST_TMPDIR/stderr" || status=$?
	sed -E 's/^[^ :]+: (error|warning):/cc: \1:/; s/^/stderr: /' \
		"$BATS_TEST_TMPDIR/stderr"
	echo "status $status"
}

# device null|full: makes ./null or ./full. Root gets a node of its own, so
# that a faulty build cannot replace the one in /dev or change its mode.
device() {
	local -A minor=([null]=3 [full]=7)
	if [ "$(id -u)" != 0 ]; then
		ln -s "/dev/$1" "$1"
	elif ! { mknod "$1" c 1 "${minor[$1]}" && : >"$1"; }; then
		skip "cannot make a device node here"
	fi
}

# expect_arrivals FUNCTION FILE TEXT N: branches to the line that holds TEXT.
expect_arrivals() {
	local line
	line=$(grep -nF "$3" "$2" | cut -d: -f1)
	expect_query "$1" branch "map(select(.to_line == $line)) | length" "$4"
}

# From LLVM 22 on, the optimiser merges a member's offset with an index into it.
folds_members() { (($(mtcc -dumpversion | cut -d . -f 1) >= 22)); }

# Debian can install only one LLVM's OpenMP runtime at a time.
need_openmp() {
	[ -f "$(dirname "$(mtcc -print-prog-name=clang)")/../lib/libomp.so" ] ||
		skip "this LLVM has no OpenMP runtime"
}
