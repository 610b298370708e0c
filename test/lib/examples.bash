# Runs the examples of a page of the documentation, as a reader would type them
# at the top of a clone.
#
# An example is a line that starts with "$ ", in a Markdown block of the kind
# "console" or in a manual page's literal display. A line that ends in "\" or
# "|" continues on the next. The lines after it are output: each must appear in
# what the command prints, though numbers and spacing may differ, and "..."
# stands for anything. A command must succeed, unless it ends with a comment
# such as "# exits 1". Lines that start with "(mttrace) " are its input.

# shellcheck source=test/lib/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/helpers.bash"

# displays PAGE: the text of the page's examples, with "$" after each display.
displays() {
	local fence='```'
	case $1 in
	*.md) sed -n "/^${fence}console\$/,/^$fence\$/{/^${fence}console\$/d; s/^$fence\$/\$/; p}" "$1" ;;
	*) sed -n '/^\.Bd -literal/,/^\.Ed/{/^\.Bd/d; s/^\.Ed$/$/; s/\\e/\\/g; s/\\&//g; p}' "$1" ;;
	esac
}

# The text less its numbers, addresses and spacing.
shape() { sed -E 's/0x[0-9a-f]+|<?[0-9][0-9a-f,.:]*/0/g; s/[[:space:]]+//g'; }

# typed LINE...: what they type to the debugger, up to the next command.
typed() { printf '%s\n' "$@" | sed -nE '/^\$( |$)/,$d; s/^\(mttrace\) //p'; }

# try_command COMMAND INPUT: runs it in this shell, and sets `printed` to its shape.
try_command() {
	local status=0 expected=0 log=$BATS_TEST_TMPDIR/printed
	[[ ! $1 =~ \#\ exits\ ([0-9]+)$ ]] || expected=${BASH_REMATCH[1]}
	eval "$1" >"$log" 2>&1 <<<"$2" 3>&- || status=$?
	printf '$ %s\n%s\n' "$1" "$(head -n 60 "$log")"
	printed=$(shape <"$log")
	same "the exit status of: $1" "$status" "$expected"
}

# expect_printed LINE
expect_printed() {
	local pieces piece
	mapfile -t pieces < <(shape <<<"${1//.../$'\n'}")
	for piece in "${pieces[@]}"; do
		[[ $printed == *"$piece"* ]] || {
			echo "the page shows a line that the command does not print: $1"
			return 1
		}
	done
}

# run_examples PAGE: PAGE is named from the project's top. Sets `commands_run`.
run_examples() {
	local lines line command="" printed="" has_command=no next=0
	mapfile -t lines < <(displays "$ROOT/$1")
	ln -sfn "$ROOT"/{share,test} .
	commands_run=0
	for line in "${lines[@]}"; do
		next=$((next + 1))
		if [[ $line == '$' ]]; then
			has_command=no
		elif [[ -n $command || $line == '$ '* ]]; then
			command+=${command:+$'\n'}${line#'$ '}
			[[ $line != *[\\\|] ]] || continue
			try_command "$command" "$(typed "${lines[@]:next}")" || return
			command="" has_command=yes commands_run=$((commands_run + 1))
		elif [[ $has_command == yes && $line != '(mttrace) '* ]]; then
			expect_printed "$line" || return
		fi
	done
}
