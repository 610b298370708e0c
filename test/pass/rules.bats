#!/usr/bin/env bats
# Rules choose code as people write its names, and mistakes name their line.
# shellcheck disable=SC2154 # Bats sets $stderr.

load ../lib/hooks

# expect_stores_under N RULE...: scope.c makes so many recorded stores.
expect_stores_under() {
	printf '%s\n' "${@:2}" >rules
	trace_program --mt-rules=rules "$level" scope.c empty.o
	same "stores under: ${*:2}" "$(statistic stores)" "$1"
}

@test "the last skip or trace rule that matches wins, in inlined code too" {
	take scope.c
	mtcc -O2 -c "$COMMON_PROGRAMS/empty.c"
	for level in -O0 -O2; do
		expect_stores_under 5 'skip fn=two'
		expect_stores_under 3 'skip file=scope.c' 'trace fn=???' \
			'trace file=cope.c'
		expect_stores_under 2 'trace fn=one' 'skip fn=[ot]*' \
			"skip line=$(line_of chosen scope.c)-999" 'trace fn=one op=store'
	done
}

@test "events= gives some code kinds of its own" {
	take scope.c
	trace_program --mt-trace=none --mt-rule='trace fn=two events=value' \
		--mt-rule='trace fn=four events=call' scope.c \
		"$COMMON_PROGRAMS/empty.c"
	expect_query '*' '' 'map([.kind, .function, (.value // empty | number)] | join(" "))' \
		'["store two 2","load two 2","store two 4","enter four","leave four"]'
}

@test "a skipped function is the machine code that clang makes" {
	take scope.c
	code() { objdump -dr --section=.text.four "$1" | tail -n +4; }
	"$REFERENCE_CC" -O2 -ffunction-sections -c scope.c -o plain.o
	mtcc -O2 -ffunction-sections -c scope.c --mt-rule='skip fn=four'
	same code "$(code scope.o)" "$(code plain.o)"
	[[ $(code scope.o) == *movl* ]]
}

@test "C++ names match as people write them" {
	local send='Socket::send(char const*, int)' tagged='tagged[abi:cxx11](int)'
	local -A expected=(
		[_ZN6Socket4sendEPKci]=$send
		['Socket::send(char const*, int)']=$send
		['int Socket::send(const char *,int)']=$send
		['Socket::send']="$send, Socket::send(char const*, long, int)"
		['Socket::operator[]']='Socket::operator[](int) const'
		['*::operator<']='Socket::operator<(Socket const&) const'
		[twice]='int twice<int>(int)'
		['twice<int>(int)']='int twice<int>(int)'
		[tagged]=$tagged
		['tagged(int)']=$tagged
		[$tagged]=$tagged
		['std::string label(const std::string &)']='label('
		['hidden(unsigned *)']='(anonymous namespace)::hidden(unsigned int*)'
		[send]=nothing
		['twice<long>']=nothing
	)
	take names.cc
	printf 'skip fn="%s"\n' "${!expected[@]}" >rules
	mtc++ -c names.cc --mt-rules=rules --mt-explain 2>explained
	for glob in "${!expected[@]}"; do
		line=$(grep -F "fn=\"$glob\": " explained)
		same "$glob" "$(sed 's/.*: matched //; s/\(^label[^(]*(\).*/\1/' <<<"$line")" \
			"${expected[$glob]}"
	done
}

@test "an allocator's glob is said to match only the functions that it fits" {
	echo 'void *pool_take(long), *pool_new(void); void *f(void) { return pool_new() ?: pool_take(1); }' >pool.c
	run -0 mtcc -c pool.c --mt-explain --mt-rule='allocator fn=pool_* size='{1,2}
	shows $'size=1: matched pool_take\n' 'size=2: matched nothing'
}

@test "a file from another editor reads like a clean one" {
	take scope.c
	printf 'skip fn=one\n\n# Comment\ntrace fn="two" events=value\n' >clean
	printf '\xef\xbb\xbfskip\tfn=one \r\n \r\n#\r\n\ttrace fn=two events=value' >messy
	mtcc -c scope.c --mt-rules=clean -o clean.o
	run -0 mtcc -c scope.c --mt-rules=messy --mt-explain
	cmp clean.o scope.o
	[[ ${lines[0]} == *'messy:1: skip fn=one: matched one' ]]
	[[ ${lines[1]} == *'messy:4: trace '*': matched two' ]]
}

@test "a mistake gives its file, line and cause, and nothing is compiled" {
	take scope.c
	while IFS='|' read -r rule cause; do
		printf '# Fine.\r\n%b\n' "$rule" >rules
		run -1 --separate-stderr mtcc -c scope.c --mt-rules=rules
		[[ $stderr == "rules:2: "*"$cause"* ]] || same "$rule" "$stderr" "$cause"
		[ ! -e scope.o ]
	done <<-'EOF'
		skop fn=a|unknown action 'skop'
		skip enter=a|unknown key 'enter'
		skip fn = a|not key=value
		skip fn="a|not closed
		skip fn=a fn=b|twice
		skip line=9-3|bad line '9-3'
		operands op=mov|unknown opcode 'mov'
		trace events=mem,all|unknown kind 'all'
		hook fn=a|no hook is named
		hook enter=A::b|C linkage
		s\0k\0|UTF-8
	EOF
}
