# Runs the scenes of test/mttrace/programs/check: see scene.h there.
# shellcheck disable=SC2034

SCENES=$(cd "${BASH_SOURCE[0]%/*}/../mttrace/programs/check" && pwd)

# build_scenes FILE OUTPUT C-COMPILER C++-COMPILER [FLAG...]
build_scenes() {
	local command=("$3")
	[[ $1 != *.cc ]] || command=("$4" -std=c++17)
	[[ $1 != openmp.c ]] || command+=(-fopenmp)
	"${command[@]}" -g -w -pthread "${@:5}" -o "$2" "$SCENES/$1"
}

# verdict FILE PROGRAM SCENE wrong|sound: prints the problems that check finds,
# or "none". One that is on a line without the scene's name has that line added.
verdict() {
	local problem line rest lines found=()
	lines=" $(awk -v name=" $3 " '/\/\*/ && index($0, name) { marked = 1 }
		marked && !/^\t*\/\*/ { printf "%d ", NR; marked = 0 }' "$SCENES/$1")"
	timeout 30 mttrace check --format=csv -o rows.csv -- "$2" "$3" "$4" \
		&>messages.txt </dev/null || (($? == 1)) || found=(failed)
	while IFS=, read -r problem rest; do
		[[ $rest =~ $1\"?,([0-9]+), ]] && line=${BASH_REMATCH[1]} || line=0
		[[ $lines == *" $line "* ]] || problem+=:$line
		found+=("$problem")
	done < <(tail -n +2 rows.csv)
	echo "${found[*]:-none}"
}
