#!/usr/bin/env bats
# What must hold for each command that --help lists, and for its manual page.

load ../lib/helpers
load ../lib/flow

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir source
	cp "$PROGRAMS/flow/busy.c" source
	mtcc -O1 -g -pthread "$PWD/source/busy.c" -o busy
	MTCC_OUT=busy.mtt launch ./busy
	export TRACE=$PWD/busy.mtt
}

commands() { mttrace --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'; }

# Those that answer a question and end.
questions() { commands | grep -vx 'record\|debug'; }

# ask COMMAND TRACE [OPTION...]: with what else the command needs. A verdict of
# 1 is no failure.
ask() {
	local needs=()
	case $1 in
	history) needs=(--address=0+0x7fffffffffff --file='*') ;;
	diff | compare) needs=("$2") ;;
	export) needs=(--to=folded) ;;
	esac
	launch mttrace "$1" "${needs[@]}" "${@:3}" "$2" || [ $? = 1 ]
}

@test "the answer is the same for any --jobs, and -o receives it" {
	for command in $(questions); do
		ask "$command" "$TRACE" --jobs=1 >one
		ask "$command" "$TRACE" --jobs=3 -o three
		[ -s one ]
		cmp one three
	done
}

@test "a filter that nothing passes has its remedy named" {
	for command in $(questions); do
		for pair in '--under=absent/matches --under' '--fn=absent/--fn' \
			'--thread=9/past the last thread' '--window=9h../past the end'; do
			ask "$command" "$TRACE" "${pair%/*}" >/dev/null 2>notices
			expect_line "${pair#*/}" cat notices
		done
	done
}

@test "JSON is one object with rows, and CSV starts with their fields" {
	local field
	for command in $(questions | grep -vx 'stats\|dump\|export\|report\|diff'); do
		field=$(ask "$command" "$TRACE" --format=json | jq -r '.rows[0] | keys_unsorted[0]')
		expect_line "^$field," ask "$command" "$TRACE" --format=csv
	done
}

@test "traces of format 1 take every command and option" {
	local old=$ROOT/test/samples/1/values.mtt
	for command in $(questions); do
		for option in --jobs=2 --window=10%..90% --window=1us.. --under='walk*'; do
			# These traces have a pause, across which diff and check cannot tell.
			ask "$command" "$old" "$option" >answer 2>notices ||
				[[ $command =~ ^(diff|check)$ && $(cat answer notices) =~ gap|part\ of\ the\ run ]]
		done
	done
	ask annotate "$old" --source-map=.="$ROOT/test/samples" | grep -q 'first = first->next'
}

@test "each command that the summary suggests runs as it is printed" {
	local suggestions suggestion
	cp "$TRACE" 'my run.mtt'
	cp "$ROOT/test/samples/1/counts.mtt" newer.mtt
	mapfile -t suggestions < <(mttrace --file='b*.c' 'my run.mtt' | grep -o '  mttrace .*')
	same suggested "$(printf '%s\n' "${suggestions[@]}" | awk '{ printf "%s ", $2 }')" \
		'check cache layout sharing locks heap calls annotate report '
	touch report.html
	for suggestion in "${suggestions[@]}"; do
		eval "$suggestion" >answer 2>notices || [ $? = 1 ]
		grep -q 'busy\.c' answer report.html
	done
	expect_line 'mttrace history --crash crash.mtt$' \
		env -C "$ROOT/test/samples/1" mttrace crash.mtt
	expect_line 'mttrace edges$' mttrace
}

@test "text shortens a path to what tells it apart, and JSON does not" {
	mkdir -p "$TMPDIR"/{one,two}/src here
	echo 'int f(void), g(void), h(void); int main(void) { return f() + g() + h(); }' >"$TMPDIR/main.c"
	echo 'int f(void) { return 0; }' >"$TMPDIR/one/src/util.c"
	echo 'int g(void) { return 0; }' >"$TMPDIR/two/src/util.c"
	echo 'int h(void) { return 0; }' >here/near.c
	mtcc "$TMPDIR"/{main,one/src/util,two/src/util}.c "$PWD/here/near.c" -fdebug-compilation-dir=/
	launch ./a.out
	same places "$(mttrace calls . | grep -o '[^ ]*:1$' | sort | xargs)" \
		'here/near.c:1 main.c:1 one/src/util.c:1 two/src/util.c:1'
	expect_rows "$TMPDIR/main.c" '.[] | select(.function == "main").file' calls
}

@test "--help fits a terminal, and the manual has all that it shows" {
	local manual
	for command in $(commands); do
		mttrace "$command" --help >help
		same "long lines of $command" "$(grep '.\{81\}' help)" ''
		manual=$(mandoc -Tascii "$ROOT"/man/mttrace{,-"$command"}.1 | sed 's/.\x08//g')
		grep -qx ".It Xr mttrace-$command 1" "$ROOT/man/mttrace.1"
		while read -r option; do
			expect_line "$option" echo "$manual"
		done < <(grep -o -- '--[a-z][a-z0-9-]*' help)
	done
	same 'long lines' "$(mttrace --help | grep '.\{81\}')" ''
	same pages "$(commands | wc -l)" "$(find "$ROOT/man" -name 'mttrace-*.1' | wc -l)"
}

@test "bash completes commands, options, their words, and traces" {
	completions() {
		local COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS COMP_CWORD COMPREPLY
		read -ra COMP_WORDS <<<"$1"
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_mttrace mttrace "${COMP_WORDS[-1]}"
		echo "${COMPREPLY[*]}"
	}
	# shellcheck source=share/completions/mttrace
	source "$ROOT/share/completions/mttrace"
	touch run.mtt run.c

	check 'edges export' completions 'mttrace e'
	check 'edges export' completions 'mttrace help e'
	check run.mtt completions 'mttrace ru'
	check --window= completions 'mttrace --w'
	check --min-percent= completions 'mttrace edges --m'
	check dot completions 'mttrace edges --format=d'
	check 'line,function line,field' completions 'mttrace cache --by=line,f'
	check 'lock-order leak' completions 'mttrace check --problems=l'
	check temporary completions 'mttrace heap --sort=t'
	check 'perfetto parquet' completions 'mttrace export --to=p'
	check misses completions 'mttrace export --to=folded --weight=m'
	check '' completions 'mttrace calls --fn=r'
	check run.mtt completions 'mttrace dump r'
	same files "$(echo ./*)" './run.c ./run.mtt'
}
