#!/usr/bin/env bats
# The check of includes against the architecture page finds each kind of fault.

load ../lib/helpers

# A sound project: driver/a may use passlib, which may use runtime.
sound_project() {
	mkdir -p driver/a passlib runtime share/doc
	cat >share/doc/architecture.md <<-'END'
		| `driver/a` | Job | `passlib` |
		| `passlib` | Job | `runtime` |
		| `runtime` | Job | |
	END
	printf '#include "%s"\n' pass.h low.h >driver/a/main.c
	echo '#include "low.h"' >passlib/pass.h
	touch runtime/{low,other}.{c,h}
}

expect_complaint() {
	run -1 "$ROOT/test/tools/layers" .
	[[ $output == *"$1"* ]]
}

@test "a sound project passes" {
	sound_project
	"$ROOT/test/tools/layers" .
}

@test "an include against the table's direction is named" {
	sound_project
	echo '#include "pass.h"' >runtime/other.c
	expect_complaint "runtime/other.c includes passlib/pass.h, but runtime may not use passlib"
}

@test "two modules that include each other are a circle" {
	sound_project
	echo '#include "other.h"' >runtime/low.c
	echo '#include "low.h"' >runtime/other.c
	expect_complaint "a circle: runtime/"
}

@test "a folder must have a row, and few files" {
	sound_project
	mkdir driver/b
	touch driver/b/{1..40}.c
	expect_complaint "driver/b has no row"
	expect_complaint "driver/b has 40 files"
}
