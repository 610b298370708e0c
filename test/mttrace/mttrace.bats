#!/usr/bin/env bats
# What all of mttrace's commands share, and stats and record.
# shellcheck disable=SC2154 # Bats sets $stderr.

load ../lib/helpers
load ../lib/flow

@test "stats counts a known run" {
	traced_run known.c -O1

	check '[10,1,1,1,true]' jq -c '[.stores, .calls, .threads, .processes, .complete]' \
		<(mttrace stats --fn=fill --format=json .)
	expect_stat bytes "$(stat -c %s ./*.mtt)"
	expect_line '^complete +yes$' mttrace stats .
}

@test "filters choose by function, file, thread and marks" {
	calls() { mttrace stats --format=json "$@" . | jq .calls; }

	traced_run known.c
	check 38 calls
	check 35 calls --fn='f?b' --fn=classify
	check 38 calls --file=known.c
	check 20 calls --between=start,stop
	check 2 calls --between=,start
	check 16 calls --between=stop,
	check 38 calls --under=main
	check 15 calls --under=fib
	check 21 calls --under=fill --under=classify

	traced_run crowd.c
	check 1111 calls --fn=work
	check 100 calls --fn=work --thread=3
}

@test "with no operand it reads the newest trace, and says so" {
	traced_run known.c
	touch -d yesterday ./*.mtt
	MTCC_OUT=new.mtt ./a.out

	run -0 --separate-stderr mttrace
	[[ $stderr == *'new.mtt, the newest of 2 '* ]]
	[[ $output == *'mttrace annotate'* ]]

	mttrace record -o later -- ./a.out
	expect_notice 0 'a newer trace in later/'
	forget_traces
	expect_notice 2 'there is in later/'
}

@test "with no command it suggests what suits the operands" {
	printf '%s\n' 'struct { volatile int a, b; } pair;' 'int main(void) { pair.a = pair.b; }' >pair.c
	mtcc -O1 -g -o pair pair.c
	mttrace record -o a -- ./pair
	cp -r a b

	mttrace a b | sed -nE 's/.*  (mttrace .*)/\1/p' >suggested
	same commands "$(cut -d' ' -f2 suggested | xargs)" \
		'compare diff check cache layout calls annotate report'
	run -1 grep -E 'mttrace (compare|diff|record)' <(mttrace a)
	expect_line 'mttrace record -o run -- \./pair$' mttrace -- ./pair
}

@test "a program after -- prints to stderr and leaves nothing behind" {
	traced_run maze.c
	forget_traces

	run -0 --separate-stderr mttrace stats --format=json -- ./a.out
	same complete "$(jq .complete <<<"$output")" true
	same stderr "$stderr" "$(<output)"
	same leftovers "$(find . "$TMPDIR" -name '*.mtt' -o -name 'mttrace-*')" ''
	expect_notice 0 'exit status 3' stats -- sh -c './a.out; exit 3'
	expect_notice 2 'build it with mtcc' stats -- true
	expect_notice 2 'write ./a.out' stats -- a.out
}

@test "record keeps every process's trace, and gives the program's status" {
	traced_run crowd.c
	forget_traces

	expect_notice 5 'recorded 4 traces' record -o '100% kept' -- \
		sh -c './a.out; ./a.out; exit 5'
	cd '100% kept'
	expect_stat processes 4
	expect_calls work 2222
}

@test "mistakes are named, with status 2" {
	echo 'Not a trace at all.' >text.mtt

	expect_notice 2 text.mtt stats text.mtt
	expect_notice 2 absent.mtt dump absent.mtt
	expect_notice 2 "'stat' is neither" stat
	expect_notice 2 "did you mean 'cache'" cahce
	expect_notice 2 "'--tree' is not an option of edges, but of calls" edges --tree
	expect_notice 2 "'--jobs' is not an option of record" record --jobs=2
	expect_notice 2 "'--fn' is not an option of debug" debug --fn=main
	expect_notice 2 "unknown option '--bush'" edges --bush=1
	expect_notice 2 '--tree takes no argument' calls --tree=yes
	expect_notice 2 'write --top' calls -top 3
	expect_notice 2 "put '--' before it" cache "$(command -v mttrace)" --own-option
	expect_notice 2 'the command must come first' --jobs=2 cache
	expect_notice 2 'give -o DIR' record -- true
	expect_notice 2 'not one of text, csv, json' calls --format=dot
	expect_notice 2 --thread=0 stats --thread=0
	expect_notice 2 --min-percent=101 edges --min-percent=101
	expect_notice 2 "'lode' is not one of load" dump --kind=lode
	expect_notice 2 --to=FORMAT export
	expect_notice 2 'power of two' export --to=din --split=48
	expect_notice 2 'only for --to=folded' export --to=din --weight=time
}

@test "an empty answer names its remedy" {
	traced_run known.c --mt-trace=call
	expect_notice 0 --mt-trace=+branch edges .
	expect_notice 0 --mt-trace=+branch annotate .
	expect_notice 0 --mt-trace=+mem export --to=din .
	expect_notice 0 --mt-trace=+time export --to=folded --weight=time .
	expect_notice 0 'matches --fn' calls --fn=absent .
	expect_notice 0 "no mark 'begin'" calls --between=begin,stop .
	expect_notice 0 'past the last thread' calls --thread=2 .

	traced_run known.c --mt-trace=counts
	expect_notice 0 'records no events' dump .
	expect_notice 0 'records no events' calls --tree .
	expect_notice 2 'for a part of it, rebuild' edges --between=start,stop .
}

@test "-o replaces a file only with a whole answer" {
	traced_run known.c
	echo precious >answer

	expect_notice 2 absent.mtt calls -o answer absent.mtt
	same kept "$(<answer)" precious
	same drafts "$(find . -name '.mttrace-*')" ''
	mttrace calls -o answer .
	same written "$(<answer)" "$(mttrace calls .)"
	expect_notice 2 "a trace's name" dump -o ./*.mtt
	device full
	expect_notice 2 'No space left' dump -o full .
}

@test "every command reads a trace that was cut short, with a warning" {
	local command
	traced_run maze.c --mt-trace=+time
	truncate -s -100 ./*.mtt

	for command in stats dump edges calls 'calls --tree' annotate \
		export\ --to={perfetto,folded,callgrind,bin}; do
		# shellcheck disable=SC2086
		expect_notice 0 'is incomplete' $command .
	done
}

@test "text shortens C++ names to forms that --fn takes, and JSON keeps them" {
	local command
	traced_run library.cc -O1 --mt-trace=+value

	for command in stats calls 'calls --tree' edges dump objects 'edges --format=dot'; do
		# shellcheck disable=SC2086 # Some have an option.
		mttrace $command . >text
		run -1 grep -E 'basic_string<char,|\b_Z|/\.\./' text
	done
	expect_line '^ +9  count_word +library\.cc:6$' mttrace calls .
	expect_rows '[["int wrap<int, 0>(int)",9]]' 'map([.function, .calls])' calls --fn=wrap
	expect_line ' std::map::operator\[\]\(std::string const&\)' mttrace edges --top=0 .
	expect_rows true 'length > 0 and all(.function | test("char_traits.*operator\\["))' \
		edges --fn='std::map::operator[]'
	expect_rows '"library.cc"' '.[0].file | tojson' annotate
}

@test "text leaves out ABI tags, and closes up a shortened string type" {
	echo '#include <string>
		template <class T> struct box { T get() { return T(); } };
		std::string name(int) { return box<std::string>().get(); }
		int main() { return name(1).size(); }' >tags.cc
	traced_run tags.cc -O0

	expect_line ' name\(int\) ' mttrace calls --fn='name(int)' .
	expect_line ' box<std::string>::get\(\) ' mttrace calls --fn='box<std::string>::get()' .
	expect_rows '"name[abi:cxx11](int)"' '.[0].function | tojson' calls --fn=name
}

@test "a function that is also inlined is placed at its own first line" {
	printf '%s\n' 'volatile int total;' 'void add(void);' 'void (*volatile call)(void) = add;' \
		'int main(void) { add(); call(); }' 'void add(void)' '{' 'total++;' '}' >both.c
	traced_run both.c -O2

	expect_rows '[[1,5]]' 'map([.calls, .line])' calls --fn=add
}

@test "text names an element of an array of locks once, and a header without ./" {
	printf '%s\n' '#include <pthread.h>' 'static pthread_mutex_t locks[4];' \
		'static void take(int n) { pthread_mutex_lock(&locks[n]); }' >locks.h
	printf '%s\n' '#include "./locks.h"' 'int main(void) { take(2); }' >locks.c
	mtcc -g -pthread locks.c
	./a.out

	expect_line ' locks\[2\] +0x[0-9a-f]+ +take +locks\.h:3 ' mttrace locks .
}
