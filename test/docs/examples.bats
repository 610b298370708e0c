#!/usr/bin/env bats
# The examples in the README and in the commands' manual pages work as shown.
# shellcheck disable=SC2030,SC2031,SC2154

load ../lib/examples

@test "the README's example prints what the README shows" {
	cp "$EXAMPLES/hash.c" .
	run_examples README.md
	((commands_run >= 2))
}

@test "an example that fails, or shows other output, is noticed" {
	local ROOT=$PWD/project
	mkdir project
	# shellcheck disable=SC2016
	page() { printf '```console\n$ %s\n%s\n```\n' "$@" >project/page.md; }
	page 'echo 12 loads, 3 stores' '1,500 loads, ... stores'
	run_examples page.md
	page 'echo 12 loads' '12 stores'
	run -1 run_examples page.md
	page false ''
	run -1 run_examples page.md
	page 'false # exits 1' ''
	run_examples page.md
}

@test "each command's manual page has examples, and they work" {
	local page
	for page in "$ROOT"/man/mttrace*.1; do
		mkdir "${page##*/}"
		pushd "${page##*/}"
		run_examples "man/${page##*/}"
		same "${page##*/} has examples" $((commands_run > 0)) 1
		popd
	done
}
