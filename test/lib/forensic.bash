# Loaded by the suites of history, diff and report.
# shellcheck disable=SC2034

load "${BASH_SOURCE[0]%/*}/helpers"

PROGRAMS=$PROGRAMS/forensic
LEVELS=(-O0 -O2)

# compile SOURCE [ARG...]: makes ./a.out, once for all the tests of a suite.
compile() {
	local made
	made=$BATS_FILE_TMPDIR/$(cksum <<<"$*" | tr ' ' -)
	[ -e "$made" ] || "$(compiler_for "$1")" -g -pthread -o "$made" "$@"
	cp "$made" a.out
	SOURCE=$1
}

# trace NAME [ARG...]: runs ./a.out, which may crash, into NAME.mtt.
trace() {
	rm -f "$1.mtt"
	(MTCC_OUT=$1.mtt launch ./a.out "${@:2}" || true) >"$1.txt" 2>&1
	[ -s "$1.mtt" ]
}

# line TEXT: the number of the one line of the program that holds TEXT.
line() { grep -nF -- "$1" "$SOURCE" | cut -d: -f1; }

# place TEXT: that line as FILE:LINE.
place() { echo "${SOURCE##*/}:$(line "$1")"; }

# holds FILTER EXPECTED: what a jq filter makes of the last output.
holds() { same "$1" "$(jq -cr "$1" <<<"${output?}")" "$2"; }
