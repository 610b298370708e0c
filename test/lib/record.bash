# Shared by the recorder's suites.

# shellcheck source=test/lib/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/helpers.bash"

PROGRAMS=$ROOT/test/record/programs

# prepare NAME [OPTION...]: builds a program, once for the whole suite.
prepare() {
	local program=$BATS_FILE_TMPDIR/$1${*:2}
	[ -e "$program" ] ||
		mtcc -O2 -pthread -D_GNU_SOURCE "$PROGRAMS/$1.c" "${@:2}" -o "$program"
	ln -f "$program" "$1"
}

# total KEY FUNCTION: as expect_stores counts, but quick for long runs.
total() (
	set -o pipefail
	mttrace stats --format=json --fn="$2" ./*.mtt | jq ".$1"
)

expect_total() { check "$3" total "$1" "$2"; } # KEY FUNCTION N

traces() { echo ./*.mtt; }

# expect_complaint GLOB: the last run wrote one such line to standard error.
# shellcheck disable=SC2053,SC2154
expect_complaint() {
	[[ $stderr == "mtcc: "$1 && $stderr != *$'\n'* ]] ||
		same "standard error" "$stderr" "mtcc: $1"
}

# survives_kill MICROSECONDS: the trace has each store that ./killed counted.
# The last may have been logged and not yet made.
survives_kill() {
	local counted stores
	run -137 launch ./killed "$1"
	counted=$(od -An -tu8 count)
	stores=$(total stores count_for_ever 2>/dev/null)
	((stores - counted == 0 || stores - counted == 1)) ||
		same "stores when killed after $1 microseconds" "$stores" "$counted"
	forget_traces
}
