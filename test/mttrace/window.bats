#!/usr/bin/env bats
# Event names, --window, --under and --jobs, which every command shares.
# shellcheck disable=SC2154

load ../lib/helpers
load ../lib/memory

# The long and the crowded runs have several slices each.
setup_file() {
	export SHORT=$BATS_FILE_TMPDIR/short LONG=$BATS_FILE_TMPDIR/long
	export CROWD=$BATS_FILE_TMPDIR/crowd
	cd "$BATS_FILE_TMPDIR" || return
	program phases
	mttrace record -o "$SHORT" -- ./phases 2 2 2>/dev/null
	mttrace record -o "$LONG" -- ./phases 1000 0 2>/dev/null
	mttrace record -o "$CROWD" -- ./phases 400 2 2>/dev/null
}

# tell TRACE FILTER COMMAND [OPTION...]
tell() (
	set -o pipefail
	mttrace "${@:3}" --format=json "$1" | jq -cr "$2"
)

rows() { mttrace dump --format=csv "$@" | tail -n +2; }
name_of() { mttrace dump --format=jsonl "$@" | jq -r .event; }

@test "the answer is the same for any number of jobs" {
	local command trace
	for trace in "$LONG" "$CROWD"; do
		for command in stats 'cache --by=line,field' 'cache --by=stack --under=walk' \
			'reuse --window=20%..90%' objects sharing; do
			# shellcheck disable=SC2086
			same "$command" "$(tell "$trace" . $command --jobs=5)" "$(tell "$trace" . $command --jobs=1)"
		done
	done
}

@test "slices lose no event and repeat none" {
	check '[1000000,1000000]' tell "$LONG" '.levels[0] | [.reads, .writes]' cache --fn=hit --jobs=3
	check 3200000 tell "$CROWD" '[.rows[].accesses] | add' objects --fn=hit --jobs=3
	check 3200000 tell "$CROWD" .touches reuse --fn=hit --jobs=3
	check 1600000 tell "$CROWD" .calls stats --fn=hit --jobs=3
}

@test "an event's name is its own, whatever the filters" {
	name_of "$SHORT" >all
	same distinct "$(sort -u all | wc -l)" "$(wc -l <all)"
	same stores "$(name_of --kind=store --fn=hit --thread=2 "$SHORT")" \
		"$(mttrace dump --format=jsonl "$SHORT" |
			jq -r 'select(.kind == "store" and .function == "hit" and .thread == 2).event')"
	[[ $(mttrace dump --names --tail=1 "$SHORT") == *" [$(tail -n 1 all)]" ]]
}

@test "adjacent windows part the events exactly" {
	local middle cut
	middle=$(name_of --head=20001 --tail=1 "$SHORT")
	rows "$SHORT" >whole
	for cut in 0% 33.3% 90% 100% "$middle"; do
		cat <(rows --window="..$cut" "$SHORT") <(rows --window="$cut.." "$SHORT") | cmp - whole
	done
	same before "$(rows --window="..$middle" "$SHORT" | wc -l)" 20000
	for cut in 300us 1ms 1h; do
		sort <(rows --window="..$cut" "$SHORT") <(rows --window="$cut.." "$SHORT") | cmp - <(sort whole)
	done
}

@test "windows between random moments part the events and the fields' counts" {
	local from=0% to sum='[.[].rows[] | select(.field == "item.hits").accesses] | add'
	RANDOM=7
	for _ in 1 2 3 4 5; do
		echo "$((RANDOM % 100)).$RANDOM%" >>ends
	done
	for to in $(sort -g ends) 100%; do
		rows --window="$from..$to" "$SHORT" >>events
		tell "$CROWD" . objects --window="$from..$to" --jobs=$((1 + RANDOM % 4)) >>parts
		from=$to
	done
	rows "$SHORT" | cmp - events
	check "$(tell "$CROWD" "[.] | $sum" objects)" jq -s "$sum" parts
}

@test "the counts of windows add up to those of the run" {
	local window counts='[.loads, .stores, .calls, .branches]'
	for window in ..25% 25%..70% 70%..; do
		tell "$CROWD" "$counts" stats --window=$window
	done >parts
	check "$(tell "$CROWD" "$counts" stats)" jq -cs 'transpose | map(add)' parts
	check true tell "$LONG" '.calls - 500000 | fabs < 5000' stats --window=25%..75%
}

@test "a window knows its stacks and objects, and starts with warm caches" {
	local late=--window=90%..91%
	check 'hit walk repeat main' tell "$LONG" '[.rows[0].stack | scan("(\\w+) \\(")[0]] | join(" ")' \
		cache --l1=4K,4,64 --by=stack --fn=hit "$late"
	check '["item.hits",true]' tell "$LONG" '.rows[0] | [.field, (.object | startswith("build"))]' \
		objects --fn=hit "$late"
	check 0 tell "$LONG" '.levels[0].read_misses' cache --l1=1M,16,64 "$late"
	check 0 tell "$LONG" .cold reuse "$late"
	for filter in --under=repeat '--between=built,'; do
		check "$(tell "$LONG" .stores stats "$late")" tell "$LONG" .stores stats "$late" "$filter"
	done
	[[ $(mttrace dump --head=20 "$late" "$LONG") == *item.hits* ]]
}

@test "--tail reads back from the end, across processes" {
	rows "$SHORT" >whole
	for count in 1 50 20000 1000000; do
		rows --tail=$count "$SHORT" | cmp - <(tail -n $count whole)
	done
	rows --tail=3 --fn=build "$LONG" | cmp - <(rows --fn=build "$LONG" | tail -n 3)
	rows --tail=3 --window=..50% "$SHORT" | cmp - <(rows --window=..50% "$SHORT" | tail -n 3)
}

@test "a window that makes no sense is refused" {
	for window in 40% 60%..40% 2s..1s 101%.. ..-1s soon.. 1.5.. 9:9:9c9.. 7/1:0:0b0..; do
		run -2 --separate-stderr mttrace stats --window="$window" "$SHORT"
		[[ $stderr == *--window* ]]
	done
	run -0 --separate-stderr mttrace cache --window=1h.. "$SHORT"
	[[ $stderr == *"no accesses"* ]]
}
