#!/usr/bin/env bats
# The debugger on real programs: against gdb, under VS Code's test client, and
# as the guide uses it.

load ../lib/examples

build_real() { "$ROOT/test/real/program" build "$1" "$1" mtcc -O0 --mt-trace=+state; }

# against_gdb COUNT SEED PROGRAM [ARG...]
against_gdb() {
	run -0 "$ROOT/test/tools/against-gdb" stops "$@"
	[[ $output =~ backwards:\ ([0-9]+)\ stops ]]
	((BASH_REMATCH[1] >= $1 * 3 / 4))
}

@test "cJSON's stacks and locals are gdb's at hundreds of stops, both ways" {
	build_real cjson
	against_gdb 300 1 ./cjson 1
	"$ROOT/test/real/program" build cjson plain "$REFERENCE_CC" -O0
	PLAIN=./plain against_gdb 300 2 ./cjson 1
}

@test "SQLite's stacks and locals are gdb's at hundreds of stops, both ways" {
	build_real sqlite
	against_gdb 400 1 ./sqlite --memdb --size 1 --testset orm
}

@test "VS Code's test client can step, look and watch, both ways" {
	local source=$ROOT/test/real/programs/cjson.c modules=${REAL:-$BUILD/real}/dap
	[ -d "$modules/node_modules" ] ||
		npm install --silent --ignore-scripts --prefix "$modules" @vscode/debugadapter-testsupport@1.68.0
	build_real cjson
	NODE_PATH=$modules/node_modules node "$ROOT/test/real/dap-client.js" ./cjson "$source" \
		"$(grep -n cJSON_AddItemToArray "$source" | cut -d: -f1)"
}

@test "the guide finds its planted bug" {
	run_examples share/doc/guide-find-a-bug.md
	((${commands_run:?} >= 6))
}
