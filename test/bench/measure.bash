# Shared by the benchmarks: side-by-side timing, in a directory on disk.
# shellcheck disable=SC2034

BENCH=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
ROOT=$(cd "$BENCH/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD/bin:$PATH
CLANG=clang-${LLVM_MAJOR:-19}
ROUNDS=${ROUNDS:-9}
SCALE=${SCALE:-10}
FIVE=(interp codec dense chase sort)

# The build tree is on a disk, where /tmp may be in memory.
enter_workspace() {
	mkdir -p "$BUILD/bench"
	cd "$BUILD/bench" || exit
	unset "${!MTCC_@}"
}

# compile_one_of_five NAME OUTPUT COMPILER [FLAG...]
compile_one_of_five() {
	local extra=()
	[[ $1 != interp ]] || extra=(-I/usr/share/duktape /usr/share/duktape/duktape.c)
	"${@:3}" -O2 -w -o "$2" "$BENCH/$1.c" "${extra[@]}" -lm
}

# time_once LABEL COMMAND...: appends wall and CPU seconds to LABEL.times.
time_once() {
	local label=$1 TIMEFORMAT='%3U %3S' start end cpu
	shift
	start=$EPOCHREALTIME
	{ time "$@" >output 2>&1; } 2>cpu || {
		cat output >&2
		return 1
	}
	end=$EPOCHREALTIME
	cpu=$(<cpu)
	echo "$start $end $cpu" | awk '{ print $2 - $1, $3 + $4 }' >>"$label.times"
}

# median LABEL [COLUMN]: of wall time, or with column 2, of CPU time.
median() {
	cut -d ' ' -f "${2:-1}" "$1.times" | sort -g |
		awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

quotient() {
	awk -v a="$1" -v b="$2" 'BEGIN { print a / b }'
}

# ratio LABEL BASE-LABEL [COLUMN]
ratio() {
	quotient "$(median "$1" "${3:-1}")" "$(median "$2" "${3:-1}")"
}

accesses_in() {
	mttrace stats --format=json "$1" | jq '.loads + .stores'
}

# Reads "NAME FIGURE..." rows and prints them with a mean for each column. A
# heading that ends in "x" is a ratio, whose mean is geometric.
print_table() {
	awk -v headings="$*" '
		BEGIN {
			n = split(headings, heading, " ")
			printf "%-10s", ""
			for (i = 1; i <= n; i++)
				printf " %12s", heading[i]
			print ""
		}
		{
			printf "%-10s", $1
			for (i = 1; i <= n; i++) {
				printf " %12.2f", $(i + 1)
				sum[i] += heading[i] ~ /x$/ ? log($(i + 1)) : $(i + 1)
			}
			print ""
			fflush()
		}
		END {
			printf "%-10s", "mean"
			for (i = 1; i <= n; i++)
				printf " %12.2f", heading[i] ~ /x$/ ? exp(sum[i] / NR) : sum[i] / NR
			print ""
		}'
}

# trace_cost NAME ARGUMENT...: times ./NAME.plain and ./NAME.traced in turn, and
# prints the ratios of wall and CPU time, bytes per access, and millions of them.
trace_cost() {
	local name=$1 round accesses
	shift
	rm -f ./*.times
	for ((round = 0; round < ROUNDS; round++)); do
		rm -f trace.mtt
		time_once plain "./$name.plain" "$@"
		mv output expected
		MTCC_OUT=trace.mtt time_once traced "./$name.traced" "$@"
		cmp expected output >&2
	done
	accesses=$(accesses_in trace.mtt)
	echo "$(ratio traced plain) $(ratio traced plain 2)" \
		"$(quotient "$(stat -c %s trace.mtt)" "$accesses")" \
		"$(quotient "$accesses" 1000000)"
	rm trace.mtt
}

# unpack_binutils: leaves Debian's source of binutils in ./binutils.
unpack_binutils() {
	[ ! -d binutils ] || return 0
	mkdir binutils
	tar -xf /usr/src/binutils/binutils-*.tar.xz -C binutils --strip-components=1
}
