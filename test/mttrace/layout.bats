#!/usr/bin/env bats
# shellcheck disable=SC2154

load ../lib/helpers
load ../lib/memory

L1=--l1=32K,8,64

setup_file() {
	export SHAPES=$BATS_FILE_TMPDIR/shapes
	cd "$BATS_FILE_TMPDIR" || return
	program shapes
}

misses() { ask '.levels[0] | .read_misses + .write_misses' cache "$L1"; }

# expect_near PREDICTED: within 5% of the misses of run.mtt.
expect_near() {
	local actual
	actual=$(misses)
	echo "predicted $1, and found $actual"
	((20 * ($1 - actual) <= actual && 20 * (actual - $1) <= actual))
}

@test "the advised declarations compile, and miss as often as was predicted" {
	local scene
	local -A predicted
	for scene in particle node message; do
		trace "$SHAPES" $scene
		mttrace layout "$L1" --format=json run.mtt | jq '.rows[0]' >row
		check "[\"$scene\",$(misses),true]" jq -c '[.type, .misses, .predicted_misses < 0.8 * .misses]' row
		check true jq '(.order | sort) == (.members | map(.name) | sort)' row
		jq -r '.declaration, "_Static_assert(sizeof(struct \(.type)) == \(.predicted_size), \"size\");"' row >>advised.h
		predicted[$scene]=$(jq .predicted_misses row)
	done
	program shapes -DADVISED -I. -Werror
	for scene in particle node message; do
		trace ./shapes $scene
		expect_near "${predicted[$scene]}"
	done
}

@test "text shows members, holes, what is used together, and other changes" {
	trace "$SHAPES" particle
	run -0 mttrace layout "$L1" run.mtt
	[[ $output =~ \ 1\ +7\ +0\ +\(hole\) ]]
	[[ $output == *'void (*hooks[6])(struct particle *, const char *const *)'* ]]
	[[ $output == *'100.0%  is_alive, x, speed, hits'* ]]
	[[ $output == *Split:*name* ]]
}

@test "--try predicts the user's order, and the present one as it is" {
	trace "$SHAPES" node
	expect_answer true '.rows[0] | .predicted_misses == .misses' layout "$L1" --try=node:is_red
	expect_answer '[["key","next","is_seen","depth","is_red","is_leaf","spare","history","tag"],104,true]' \
		'.rows[0] | [.order, .predicted_size, .predicted_misses < .misses]' \
		layout "$L1" --try=node:key,next,is_seen,depth
	trace "$SHAPES" message
	for order in message message: message:colour message:kind,kind message:text,kind letter:kind; do
		run -2 --separate-stderr mttrace layout --try="$order" run.mtt
		[[ $stderr == *--try* ]]
	done
}

@test "layout says when nothing is worth changing" {
	trace "$SHAPES" pair
	expect_answer '["pair",["key","value"],true]' '.rows[0] | [.type, .order, .predicted_misses == .misses]' layout "$L1"
	run -0 mttrace layout "$L1" run.mtt
	[[ $output == *'Nothing is worth changing'* ]]
	run -0 --separate-stderr mttrace layout --type='absent*' run.mtt
	[[ $stderr == *"no structure that matches"* ]]
}

@test "a structure that is written to a file, or cast, gets a warning" {
	trace "$SHAPES" outside
	expect_answer true '.rows[0].warnings[0] | contains("write()")' layout --type=header
	expect_answer true '.rows[0].warnings[0] | contains("as square")' layout --type=circle
	expect_answer true '.rows[0].warnings[0] | contains("run of bytes")' layout --type=span
	trace "$SHAPES" node
	expect_answer '[]' '.rows[0].warnings' layout
}

@test "members that threads share falsely are to be padded" {
	trace "$SHAPES" tallies
	expect_answer '["tallies",["sent","received"]]' '.rows[0] | [.type, .pad.members]' layout "$L1"
}

@test "base classes stay first in a class" {
	cat >widget.cc <<-'END'
		#include <vector>
		struct Base { virtual ~Base() {} long id = 0; };
		struct Widget : Base { long first = 1; char label[200] = ""; std::vector<int> marks; long second = 2; };
		int main() {
			std::vector<Widget> widgets(2000);
			long sum = 0;
			for (int n = 0; n < 40000; n++) sum += widgets[n * 997 % 2000].first + widgets[n * 997 % 2000].second;
			return sum == 0;
		}
	END
	mtc++ -O1 -g -o widget widget.cc
	trace ./widget
	expect_answer '["Widget",["first","label","marks","second"],true]' \
		'.rows[0] | [.type, (.order | sort), .predicted_misses < 0.7 * .misses]' layout "$L1"
	expect_answer true '.rows[0].declaration | contains("std::vector<int")' layout "$L1"
}

@test "a trace of format 1 has its structures laid out too" {
	mttrace layout --type='*' --format=json "$ROOT"/test/samples/1/*.mtt >answer
	check true jq '.rows | length > 0 and all(.order | length > 0)' answer
}
