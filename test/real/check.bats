#!/usr/bin/env bats
# mttrace check must be silent on sound programs, and find mistakes put in them.

load ../lib/helpers

JOBS=${JOBS:-$(nproc)}
export REAL=${REAL:-$BUILD/real}

program() { "$BATS_TEST_DIRNAME/program" "$@"; }

# is_silent NAME [OPTION...]: on a small workload, at both levels.
is_silent() {
	local level
	for level in -O0 -O2; do
		program build "$1" a.out "$BUILD/bin/mtcc" "$level"
		(program run "$1" 3 mttrace check "${@:2}" -- ./a.out)
	done
}

@test "check is silent on cJSON" { is_silent cjson; }
@test "check is silent on SQLite" { is_silent sqlite; }
@test "check is silent on LevelDB" { is_silent leveldb; }
@test "check is silent on Redis with libc's malloc" { is_silent redis-libc; }

# The loop in jemalloc's bitmap_ffu() loads the word after its array, and only
# then tests the index. The optimiser moves that load after the test.
@test "check finds only one true overrun in Redis with jemalloc" {
	program build redis a.out "$BUILD/bin/mtcc" -O0
	run -1 program run redis 3 mttrace check --format=json -o rows.json -- ./a.out
	same problems "$(jq -r '.rows | map(.problem, .function) | join(" ")' rows.json)" \
		'overrun bitmap_ffu'
	program build redis a.out "$BUILD/bin/mtcc"
	(program run redis 3 mttrace check -- ./a.out)
}

@test "check is silent on googletest's samples" {
	local source=/usr/src/googletest/googletest level
	for level in -O0 -O2; do
		mtc++ -g "$level" -pthread -I"$source" -I"$source/include" \
			"$source"/src/gtest{-all,_main}.cc "$source"/samples/sample[124].cc \
			"$source"/samples/sample[1-7]_unittest.cc
		mttrace check -- ./a.out
	done
}

# objdump does not free all that it allocates.
@test "check finds nothing but leaks in objdump" {
	mkdir source
	tar -xf /usr/src/binutils/binutils-*.tar.xz -C source --strip-components=1
	"$REFERENCE_CC" -O2 -g -c "$ROOT/test/bench/sort.c"
	for level in -O0 -O2; do
		mkdir "./$level"
		(cd "./$level" && export MTCC_OUT=off &&
			CC=mtcc CFLAGS="-g $level" ../source/configure --disable-werror &&
			make -j"$JOBS" MAKEINFO=true all-binutils) >make.out
		mttrace check --problems=overrun,use-after-free,bad-free,uninitialised \
			-- "./$level/binutils/objdump" -dlrxW sort.o >listing
	done
}

# finds_planted SED-SCRIPT ROW...: each row's problem and function, in order.
finds_planted() {
	local level
	"$BATS_TEST_DIRNAME/debian-source" cjson "$REAL/src/cjson"
	sed "$1" "$REAL/src/cjson/cJSON.c" >cJSON.c
	for level in -O0 -O2; do
		mtcc -g "$level" -I"$REAL/src"{,/cjson} "$BATS_TEST_DIRNAME/programs/cjson.c" cJSON.c -lm
		run -1 mttrace check --format=json -o rows.json -- ./a.out
		same "at $level" "$(jq -r '.rows | map(.problem, .function) | join(" ")' rows.json)" "${*:2}"
	done
}

@test "a copy of a string that is one byte short is found in cJSON" {
	finds_planted 's/hooks->allocate(length)/hooks->allocate(length - 1)/' \
		overrun cJSON_strdup
}

@test "a node that is read after its free is found in cJSON" {
	finds_planted '/^CJSON_PUBLIC(void) cJSON_Delete(/,/^}/s/item = next/item = item->next/' \
		use-after-free cJSON_Delete
}

@test "a member that is never set is found in cJSON" {
	finds_planted "s/memset(node, '.0', sizeof(cJSON))/memset(node, 0, offsetof(cJSON, string))/" \
		bad-free cJSON_Delete uninitialised add_item_to_object
}

@test "a string that is never freed is found in cJSON" {
	finds_planted '/global_hooks.deallocate(item->valuestring)/d' \
		leak parse_string leak cJSON_strdup
}

@test "check's verdicts on the suite of mistakes are those in the documents" {
	local document=$ROOT/share/doc/check.md command
	read -ra command < <(grep '^test/real/checkers' "$document")
	"$BATS_TEST_DIRNAME/checkers" "${command[@]:1}" >table.md
	diff <(grep '^| `' "$document" | cut -d'|' -f2-4) \
		<(grep '^| `' table.md | cut -d'|' -f2-4)
}
