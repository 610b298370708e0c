#!/usr/bin/env bats
# mttrace debug: moving through a run, and questions about the whole of it.
# shellcheck disable=SC2016

load ../lib/debug

setup_file() {
	make_program scenes scenes.c
	make_program optimised scenes.c -O2
}

@test "it opens at the crash, and a watchpoint leads back to the cause" {
	record scenes crash
	debug bt 'watch -l *slot' reverse-continue 'print *slot != 0' 'up 2' 'print target' \
		delete 'goto start' 'goto crash'
	shows 'SIGSEGV' 'at address 0x0' "scenes.c:$(line fault)" '#3  crash (depth=3' '#4  main' \
		'Old value = (int *) 0x0' 'crash (depth=2' "scenes.c:$(line spoil)" \
		'start of the trace' SIGSEGV 'depth=0'
	expect_printed '1|1'
}

@test "next, finish and continue go both ways" {
	record scenes crash
	debug reverse-finish 'print depth' reverse-next 'print depth' 'goto start' 'break crash' \
		'continue 2' next next 'print depth' 'set exec-direction reverse' continue continue 'print depth'
	expect_printed '1|1|2|3'
	record scenes bill
	debug 'break discounted' continue finish next reverse-next 'print order.price' \
		reverse-next 'print price'
	shows 'Value returned is $1 = 170' '/* shelve */' 'Breakpoint 1, discounted' 'price=200'
}

@test "breakpoints take conditions and counts, across many segments" {
	record scenes spin 100000
	debug "break $(line spin) if turn % 40000 == 7" continue 'print turn' continue 'print turn' \
		'goto end' reverse-continue 'print turn' 'condition 1' 'ignore 1 50000' reverse-continue \
		'print turn' 'print early' 'disable 1' 'watch cells[5]' continue 'print turn' \
		reverse-continue reverse-continue 'print turn'
	expect_printed '7|40007|80007|30006|12345|30725|29701'
}

@test "memory is right at any moment of a long run, for any number of jobs" {
	local turn commands=() jobs
	record scenes spin 30000
	for ((turn = 0; turn < 3; turn++)); do
		commands+=("tbreak $(line spin) if turn == $((29000 - 11000 * turn))" reverse-continue
			'print cells[(turn - 1) % 1024] == tally && cells[(turn - 700) % 1024] * 31 + turn - 699 == cells[(turn - 699) % 1024]')
	done
	for jobs in 1 3; do
		OPTIONS=--jobs=$jobs debug 'goto end' "${commands[@]}" "tbreak $(line spun)" continue \
			'print early + cells[0]'
		expect_printed "1|1|1|$(<printed)"
	done
}

@test "a far search straight after opening passes over no write, read, line, free or entry" {
	local jobs
	record scenes distant 500000
	for jobs in 1 3; do
		export OPTIONS=--jobs=$jobs
		debug 'print kept' 'print *block' 'print block[1]' 'print unset' 'print *freed'
		expect_printed '3|0|2|<uninitialised>|<last seen: 4>'
		debug 'print word' 'print/d *word@64' 'watch -l word[2]' reverse-continue 'print word'
		shows '"abcd"' '{97, 98, 99, 100, 0, 102, 0 <repeats 58 times>}' '"ab"'
		debug 'watch -l block[1]' reverse-continue
		shows 'Old value = 2' 'New value = 0' '/* far block */'
		debug 'why kept'
		shows "kept = 3, stored in distant at scenes.c:$(line 'far local')"
		debug 'goto start' 'watch list_price' 'tbreak distant' continue 'watch kept' continue continue
		shows 'Old value = 1' 'New value = 3' '/* far local */'
		debug "break $(line 'far block')" reverse-continue delete 'rwatch turns' continue continue
		shows 'Breakpoint 1, distant' 'Value = 500000' 'Value = 500000' 'distant (turns'
		debug 'goto start' "tbreak $(line spin)" continue 'watch -l early' finish 'hits spin turns'
		shows 'Run till exit' 'distant (turns=500000)'
		same hits "$(grep -c '^turns = 500000  in spin' <<<"$output")" 4
	done
}

@test "a watchpoint on a local ends with its frame, and reads can be watched" {
	record scenes bill
	debug 'break stock' continue 'watch order.price' continue continue continue \
		delete 'rwatch shelf.price' continue
	shows 'New value = 0' 'Old value = 0' 'New value = 170' 'gone out of scope' 'Value = 170' '/* multiply */'
}

@test "going back, a watchpoint on an argument goes out of scope at the call" {
	record scenes crash
	debug 'watch *slot' reverse-continue 'print depth' delete 'goto crash' 'up 3' \
		'watch depth' reverse-continue
	shows 'watchpoint 1 has gone out of scope' 'crash (depth=1' 'watchpoint 2 has gone out of scope' 'main ('
	[[ $output != *'New value'* ]]
}

@test "threads have their own stacks, and a step stays in its thread" {
	record scenes threads
	# Threads are numbered as they begin to run, so either worker may be thread 2.
	debug "break $(line add) if step == 100" continue
	[[ $output =~ Thread\ ([23])\ hit ]]
	worker=${BASH_REMATCH[1]}
	debug "break $(line add) if step == 100" continue 'info threads' 'thread 1' 'backtrace' \
		'print lock.__data.__owner' "thread $worker" next next next 'print step' 'print i' 'values counter'
	shows "Thread $worker hit Breakpoint 1" '  1    threads ()' \
		"* $worker    count (argument=0x64)" '#1  main'
	expect_printed '<unknown>|100|1'
	same writes "$(grep -c "at scenes.c:$(line add), thread [23]" <<<"$output")" 6
	[[ $(tail -n 1 <<<"$output") == '303  in count'* ]]
}

@test "a signal handler's frames lie above those that it interrupted" {
	record scenes signal
	debug 'break handle' continue backtrace 'up 2' 'print before' delete \
		"tbreak $(line resumed)" continue 'why caught'
	shows '#0  handle (number=10)' '#1  <signal handler called>' \
		"#2  interrupted () at scenes.c:$(line raise)" 'caught = 10, stored in handle'
	expect_printed 41
}

@test "what untraced code, a gap or a free may have changed is not shown as fact" {
	record scenes unseen
	debug 'break unseen' continue 'print local' next 'print block[0]' \
		"advance $(line 'after untraced')" 'print local' 'print block[0]' 'why local' \
		"advance $(line 'after gap')" 'print tally' 'print *(int *)8'
	shows 'local = 99, changed in untraced code'
	expect_printed '<uninitialised>|<uninitialised>|99|99|<last seen: 7>|<unknown>'
	record scenes misuse
	debug "break $(line release)" continue 'print block[2]' next 'print block[2]'
	expect_printed '0|<last seen: 0>'
}

@test "why follows a value through arithmetic, a copy, a call and a thread" {
	record scenes bill
	debug "break $(line billed)" continue 'why total' 'why/1 total' 'why total + 1'
	shows "total = 511, stored in bill at scenes.c:$(line multiply), thread 1" \
		"shelf.quantity = 3, copied by memcpy in stock at scenes.c:$(line shelve), thread 2" \
		'order.quantity = 3' ' quantity = 3, stored in bill' 'shelf.price = 170' \
		'discounted() = 170, returned' 'list_price = 200, as the program began' \
		"percent = 15, passed as an argument in stock at scenes.c:$(line price)" \
		'total = 511' '...' 'needs a variable'
	debug "goto $(sed -n 's/^ *order.price = 170.*\[\(.*\)\]$/\1/p' <<<"$output")" \
		'print order.price' next 'print order.price'
	expect_printed '0|170'
}

@test "values and hits list the whole run" {
	record scenes spin 4
	debug 'values tally' "hits $(line spin) turn, tally * 2 if turn != 1" 'hits crash'
	same values "$(grep -E '^[0-9]+  (in|at)' <<<"$output" | cut -d ' ' -f 1 | xargs)" '0 1 33 1026'
	shows 'turn = 0, tally * 2 = 0' 'turn = 2, tally * 2 = 2' 'turn = 3, tally * 2 = 66' 'no hits'
	[[ $output != *'turn = 1'* ]]
}

@test "goto takes the name that dump gives an event" {
	record scenes spin 50
	debug "goto $(mttrace dump --format=jsonl --fn=spin run.mtt |
		jq -rs "map(select(.kind == \"store\" and .line == $(line spin)))[20].event")" 'print turn' 'goto nowhere'
	expect_printed 20
	shows nowhere
}

@test "goto takes a finding of check" {
	record scenes misuse
	debug 'info findings' 'goto finding 1' 'print tally' 'goto finding 2'
	shows "1   use-after-free at scenes.c:$(line misuse)" "misuse () at scenes.c:$(line misuse)" \
		'no such finding'
	expect_printed 0
}

@test "why follows bytes through a realloc() that is called by pointer" {
	record scenes grow
	debug "break $(line grown)" continue 'print block[900]' 'why block[900]'
	shows 'block[900] = 7, copied by realloc' "= 7, stored in grow at scenes.c:$(line plant)"
	expect_printed 7
}

@test "a window bounds the motions, and what came before it is still known" {
	record scenes spin 100000
	OPTIONS=--window=40%..60% debug 'print turn > 30000 && turn < 50000' 'print early' continue \
		'print turn > 50000 && turn < 70000' reverse-continue
	expect_printed '1|12345|1'
	shows 'end of the window' 'start of the window'
}

@test "a ring has its last steps, and says that earlier values are not known" {
	MTCC_RING=256K record scenes spin 300000
	debug 'print turn > 1000' "break $(line spin)" 'goto end' reverse-continue 'print turn' \
		'print turns' 'print cells[(turn - 1) % 1024] == tally' 'print counter' bt
	shows incomplete '#0  spin' '#1  main'
	expect_printed '1|299999|300000|1|<last seen: 0>'
}

@test "optimised code shows what is known, and says so of the rest" {
	record optimised bill
	debug 'break discounted' continue backtrace finish "tbreak $(line billed)" continue backtrace \
		'print shelf' 'print total' 'why shelf.price'
	shows '#0  discounted (price=' '#1  stock' '#0  bill ()' '#1  main' 'shelf.price = 170' 'thread 2'
	shows '= {quantity = 3, price = 170}' '= 511'
}

@test "a bad command gets an error, and the next one runs" {
	record scenes spin 3
	debug frobnicate 're' 'break nowhere' 'break 9999' 'break spin if nothing' 'watch 1 +' 'delete 7' \
		'frame 9' 'thread 9' 'set var tally = 1' 'goto crash' 'x/4q 0' 'hits' 'list 9999' \
		$'\xef\xbb\xbfprint 6 * 7\r' quit 'print 1'
	shows 'Undefined command' Ambiguous 'not defined' 'No line 9999' 'No symbol "nothing"' \
		'syntax error' 'No breakpoint number 7' 'No frame' 'Thread 9' 'cannot be changed' \
		'No signal' 'format "q"' 'out of range'
	expect_printed 42
}

@test "a trace without the kind state is refused, with the remedy" {
	run -2 mttrace debug "$(find "$ROOT/test/samples/1" -name '*.mtt' | sort | head -n 1)" </dev/null
	shows '--mt-trace=+state'
}

@test "a terminal completes words, and repeats a motion on an empty line" {
	record scenes spin 3
	type_slowly() {
		until grep -qs '(mttrace) ' screen; do sleep 0.05; done
		printf '%s\n' $'brea\tspi\t' continue next '' $'print earl\t' $'print shelf.pr\t + turn' quit
	}
	type_slowly | TERM=dumb launch script -qfec 'mttrace debug run.mtt' screen >/dev/null
	output=$(tr -d '\r' <screen)
	shows 'Breakpoint 1, spin' '/* spin */' '$1 = 12345' '$2 = 0'
}

@test "a trace that is cut or damaged is debugged as far as it goes" {
	local size share trace status
	record scenes spin 200000
	mv run.mtt whole.mtt
	size=$(stat -c %s whole.mtt)
	for share in 30 60 90; do
		head -c $((size * share / 100)) whole.mtt >cut.mtt
		cp whole.mtt damaged.mtt
		printf damaged | dd of=damaged.mtt bs=1 seek=$((size * share / 100)) conv=notrunc status=none
		for trace in cut damaged; do
			status=0
			cp $trace.mtt run.mtt
			debug "break $(line spin)" 'goto end' 'reverse-continue 2' 'why tally' 'backtrace full' \
				'print tally == cells[(turn - 1) % 1024]' || status=$?
			same "status for $trace at $share%" "$status" 0
			expect_printed 1
		done
	done
}
