#!/usr/bin/env bats
# mttrace debug shows stacks, variables and expressions as gdb does.
# shellcheck disable=SC2016

load ../lib/debug

setup_file() {
	make_program values values.c
	make_program classes classes.cc
	cd "$BATS_FILE_TMPDIR" && "$REFERENCE_CC" -g -o values.plain values.c
}

# expect_as_gdb PROGRAM TAG: at the tagged line, gdb and then mttrace run the
# commands on standard input, on the same run, and print the same.
expect_as_gdb() {
	{ printf '%s\n' "break $(line "$2")" run 'echo @\n' && cat && printf '%s\n' 'echo @\n' delete; } >commands
	MTCC_OUT=run.mtt launch gdb -nx -batch -iex 'set debuginfod enabled off' \
		-iex 'set auto-load safe-path /' -x commands -ex continue "$BATS_FILE_TMPDIR/$1" >gdb.txt
	mttrace debug run.mtt <commands >mttrace.txt 2>&1
	same "ends of gdb's answers" "$(grep -cx @ gdb.txt)" 2
	diff <(answers gdb.txt) <(answers mttrace.txt)
}

# It leaves out source, whose tabs mttrace expands, and the addresses of breakpoints.
answers() { sed -n '/^[0-9]*\t/d; /^Breakpoint . at /d; /^@$/,/^@$/p' "$1"; }

@test "every step has gdb's line, stack and locals, forwards and backwards" {
	timeout 300 "$ROOT/test/tools/against-gdb" steps "$BATS_FILE_TMPDIR"/values{.plain,}
}

@test "a breakpoint on any line has gdb's hits, both ways" {
	PLAIN=$BATS_FILE_TMPDIR/values.plain timeout 300 "$ROOT/test/tools/against-gdb" \
		stops 200 1 "$BATS_FILE_TMPDIR/values"
}

@test "C expressions and types print as in gdb" {
	expect_as_gdb values total <<-'END'
		print *list
		print list->name
		print &list->key
		print list->bits >> 23 & 0xff
		print words
		print *words[2]@2
		print words[1] + 1
		print grid
		print &grid[1]
		print *(long *)grid[1]
		print zeros
		print large
		print/x large.numbers[2] * 100
		print/t flipped.x
		print/c 65
		print -7 / 2 + -7 % 3 * 1.5f
		print 4000000000u + 4000000000u
		print (unsigned char)300 + 'a'
		print key > 5 ? 1 : 2.0
		print !list->next && total == 0
		print (enum colour)6
		print (enum access)11
		print BLUE
		print &zeros[9] - zeros
		print sizeof(struct node) + sizeof large
		print compare
		print &origin
		print factorial::calls
		print $1.key + $
		print argv[0]
		whatis &grid
		whatis flipped
		ptype struct flags
		ptype struct node
		ptype weigh
		ptype enum colour
		x/3dw grid
		x/s words[1]
		set print pretty on
		print *list
	END
}

@test "C++ classes, references, strings and vectors print as in gdb" {
	expect_as_gdb classes finished <<-'END'
		print numbers
		print none
		print names
		print bits
		print square.name
		print square.side * 2
		print square.unit
		print square.sides
		print alias
		print alias + 1
		print geometry::created
		print sum < 0
		whatis shape
		print motto
		print owned
		print owned->side
		print (*owned).longest
	END
}

@test "maps, sets, lists and their kin print as in gdb, however they are relinked" {
	expect_as_gdb classes collected < <(
		printf 'print %s\n' stock bare words queue 'two[1]' some nothing shared unowned \
			found 'found->second' 'stock.size()' 'static_cast<long>(count)' 'sizeof(std::optional<int>)'
		echo "break $(line shuffled)"
		printf 'continue\nprint tree\nprint chain\nprint spare\n%.0s' {1..120}
	)
	debug "break $(line collected)" continue 'print stock["kkk"]' 'print found->first == "kk"' \
		'print words[7][0]' 'print queue[68]' 'print count' 'print stock["x"]' 'print queue[70]'
	expect_printed "805|true|115 's'|1|70"
	shows 'no such key' 'only 70 elements'
}

@test "C++ opens in main, can skip the library, and stops at exceptions and untraced calls" {
	record classes
	debug 'skip -rfu ^std::' "tbreak $(line finished)" 'catch throw' continue backtrace continue \
		step step 'break printf' reverse-continue 'why names[0][0]'
	shows 'main () at' 'Catchpoint 2 (throw), checked (value=3)' 'Temporary breakpoint 1, main' \
		'collect (count=70)' 'Breakpoint 3, main' '// finished' ' via classes.cc:' -D_GLIBCXX_ASSERTIONS
}

@test "methods, exceptions and containers can be debugged" {
	record classes
	debug 'break area' continue 'print side' 'print *this' "tbreak $(line greet)" reverse-continue \
		'print whole' 'print who.size()' delete "tbreak $(line caught)" continue 'print numbers[3]' \
		'print names[1]' 'why sum' 'reverse-step 3' backtrace
	shows 'geometry::Square::area (this=0x' '= 1.5' '<geometry::Named> = {name = "a name that is' \
		'unit = geometry::Unit::Foot}' '= "hello, world"' '= 5' '= 2' '= "short"' \
		'sum = 3' 'checked() = 2' '#0  checked (value=3)'
	debug "break $(line closing)" continue
	shows 'Breakpoint 1, main'
}

@test "a malformed expression gets an error" {
	record values
	debug 'print (1' 'print 1 / 0' 'print origin.z' 'print *1.5' 'print origin + 1' 'print "a' \
		'print total++' 'print factorial(3)' 'print 99999999999999999999' 'print (struct none *)0' \
		"print $(printf '(%.0s' {1..5000})" 'print origin.x'
	shows 'syntax error' 'Division by zero' 'no member named z' non-pointer 'not a number' \
		Unterminated 'cannot be changed' 'cannot call' 'Invalid number' 'No struct named' 'too long'
	expect_printed 3
}
