#!/usr/bin/env bats
# mttrace report: its data against the other commands', and its page in a browser.

load ../lib/forensic

# report [OPTION...]: of t.mtt, into page.html, and its data into $output.
report() {
	mttrace report -o page.html "$@" t.mtt
	output=$(sed -n '/^<script id="data"/,/^}<\/script>/p' page.html |
		sed '1s/.*/{/; $s/.*/}/')
}

# agrees FILTER THEIRS COMMAND [OPTION...]: the data, and a command's answer.
agrees() {
	holds "$1" "$(mttrace "${@:3}" --format=json t.mtt | jq -cr "$2")"
}

# browse [ANCHOR [OPTION...]]: what the page has drawn, into $output. Its scripts
# must not fail.
browse() {
	HOME=$TMPDIR launch chromium --headless --no-sandbox --disable-gpu \
		--host-resolver-rules='MAP * ~NOTFOUND' --enable-logging=stderr "${@:2}" \
		--dump-dom "file://$PWD/page.html${1-}" >dom.html 2>browser.log
	same 'the console' "$(grep CONSOLE browser.log)" ''
	output=$(sed -n '/<body>/,/<div id="tip"/p' dom.html)
}

# visit SCENE [OPTION...]: plays a scene of visitor.js. What it saw goes into
# $output, as JSON.
visit() {
	{ echo '<script>' && cat "$PROGRAMS/visitor.js" && echo "play($1);</script>"; } >>page.html
	browse '' --virtual-time-budget=5000 "${@:2}"
	output=$(sed -n 's/.*<output id="seen">\([^<]*\)<.*/\1/p' dom.html | base64 -d)
}

@test "the page's figures are those of the other commands" {
	compile "$EXAMPLES/hash.c" -O2
	trace t
	report --top=3
	agrees '.facts[0] | [.loads, .stores, .branches, .calls, .allocs]' \
		'[.loads, .stores, .branches, .calls, .allocs]' stats
	agrees .levels .levels cache
	agrees '.lines | map([.line, .misses])' \
		'.rows[:3] | map([.line, .misses])' cache
	agrees '.fields | map([.field, .misses])' \
		'.rows[:3] | map([.field, .misses])' cache --by=field
	agrees '.curve[] | select(.bytes == 65536).ratio' \
		'.rows[] | select(.cache_size == 65536).miss_ratio' reuse
	agrees '[.heat.rows[].touches[]] | add' .touches reuse --line-size=64
	agrees '.flame.frames[0].weight' '.loads + .stores' stats
	agrees '.flame.frames[] | select(.name == "find").weight' \
		'.loads + .stores' stats --fn=find
	agrees '[.sources[].lines[].misses] | add' \
		'.rows | map(select(.line > 0).misses) | add' cache
	holds ".sources[0].lines[] | select(.line == $(line 'entry->key = key')) |
		[.runs, .stores]" '[4096,4096]'
}

@test "the heat map shows a sweep as a diagonal" {
	compile "$ROOT/test/mttrace/programs/memory/sweep.c" -O2
	trace t 0
	report --fn=fill
	holds '.heat.rows | map(.touches | map(. > 0) | index(true)) |
		[length > 100, . == unique]' '[true,true]'
	holds '[.heat.strip[].name, .heat.rows[].kind] | unique' '["fill","global"]'
	holds '.facts[0].filters' --fn=fill
}

@test "a browser draws every section, and follows a link to its line" {
	compile "$EXAMPLES/hash.c" -O2
	trace t
	report
	browse "#line-0-$(line 'entry = entry->next')"
	shows ./a.out 'L1 miss rate' 'id="heat"' '>heap ' '<canvas' \
		'id="curve"' 'class="line"' 'id="lines"' 'href="#line-0-' \
		'id="fields"' entry.next 'id="flame"' '>main<' '>find<' \
		'id="source"' 'class="chosen"' 'entry = entry-&gt;next'
	[[ $output != *NaN* && $output != *undefined* ]]
	same 'links to other files' "$(grep -cE '(src|href)="[^#]' dom.html)" 0
}

@test "names and source text stay text" {
	local name='<img src=x onerror=console.log(1)>'
	cat >"$name.c" <<-'EOF'
		int x; // </script><script>console.log(2)</script><!-- @data@ @script@
		int main(void) { return x; } // <b>&amp;
	EOF
	compile "$name.c"
	trace t '</script><i>' $'\xff\e'
	report
	browse
	shows '&lt;/script&gt;&lt;i&gt;' '&lt;img src=x' \
		'&lt;script&gt;console.log(2)' '@data@ @script@' '&lt;b&gt;&amp;amp;'
}

@test "a section with nothing to draw names the kind to rebuild with" {
	compile "$EXAMPLES/hash.c" -O0 --mt-trace=call
	trace t
	report
	holds '.flame | [.unit, .frames[2].name, .frames[2].weight]' \
		'["calls","find",50000]'
	browse
	shows 'id="heat"' 'rebuild with --mt-trace=+mem' 'id="flame"' '>find<'
}

@test "counts alone fill in the source" {
	compile "$EXAMPLES/hash.c" -O0 --mt-trace=counts
	trace t
	report
	holds ".sources[0].lines[] | select(.line == $(line 'noise = noise')).runs" \
		50000
}

@test "the page warns of a crash, a cut trace and a missing source" {
	cp "$EXAMPLES/overflow.c" gone.c
	compile gone.c -O1
	rm gone.c
	trace t
	report
	holds '.findings | any(.title | test("Segmentation fault"))' true
	holds '.sources | map(.found)' '[false]'
	truncate -s -1000 t.mtt
	report
	holds '.warnings[-1].text | test("incomplete")' true
}

@test "long C++ names are shortened" {
	cat >names.cc <<-'EOF'
		#include <map>
		int main() { std::map<long, long> m; return m[1]; }
	EOF
	compile names.cc -O0
	trace t
	report
	holds '.flame.frames | map(.name) | any(startswith("std::map::operator[]"))' true
}

@test "a terminal gets a file, not the page" {
	compile "$EXAMPLES/secret.c" -O2
	trace t
	run -0 script -qec 'mttrace report t.mtt' /dev/null
	shows 'wrote mttrace-report.html'
	mttrace report t.mtt | cmp - mttrace-report.html
}

@test "a cell of the heat map names the object that was there at the time" {
	compile "$PROGRAMS/phases.cc" -O1
	trace t
	report
	# shellcheck disable=SC2016
	holds '.heat | .objects as $names | [.rows[] | select(.kind == "heap") |
		.objects | map(select(. > 0) | $names[. - 1].name) | [first, last]] |
		map(select(.[0] != .[1]) | map(capture(":(?<n>[0-9]+)").n | tonumber)) | unique | max' \
		"[$(line 'first(1'),$(line 'second(1')]"
	holds '[.heat.strip[].name] - ["main"] | unique' '["early()","evenly()","late()"]'
	holds '.lines | map(.path | test("/c\\+\\+/")) | any' false
}

@test "a long run is sampled for the pictures, alike for any --jobs" {
	compile "$PROGRAMS/phases.cc" -O1
	trace t long
	report --jobs=1
	mv page.html one.html
	report --jobs=3
	cmp one.html page.html
	holds '[.facts[0].period > 1, (.flame.frames[0].weight, .heat.touches * .facts[0].period) /
		(.facts[0].loads + .facts[0].stores) * 20 | if . == true then . else round end]' '[true,20,20]'
}

@test "the sample does not depend on which thread reads a slice" {
	compile "$PROGRAMS/empty_calls.c" -O1
	trace t
	report --jobs=1
	mv page.html one.html
	report --jobs=3
	cmp one.html page.html
	holds '.facts[0].period > 1' true
}

@test "links, folds and charts answer to the mouse and the keyboard" {
	compile "$EXAMPLES/hash.c" -O2
	trace t
	report
	visit explore --window-size=1200,800
	holds .hotLine "[$(line 'while (entry'),$(line 'while (entry')]"
	holds .field "$(line 'while (entry')"
	holds .flame "[\"find\",\"find\",$(line 'while (entry')]"
	holds .fold '[false,true]'
	holds '.heat | map(test("at 0x")) + [.[0] != .[1]]' '[true,true,true]'
	holds '.curve | map(sub(".* miss in "; ""))' '["1 KiB","1.1 KiB"]'
	holds .llc 'all first touches'
}

@test "the page is legible when narrow, dark, and with hardly any misses" {
	echo 'volatile int x; int main(void) { while (x++ < 500000) {} }' >hits.c
	compile hits.c -O1
	trace t
	report
	visit squint --window-size=500,800 --blink-settings=preferredColorScheme=0
	holds '[.dark, .overflows, .sourceWidth > 200, .cutLabels]' '[true,false,true,0]'
	holds '.ancestorContrast > 4.5' true
	holds .curve '0.0001% miss in 1 KiB'
}

# finds TOPIC TEXT: a finding has the topic, and a link to the line with TEXT.
finds() {
	holds "any(.findings[] | select(.topic == \"$1\").places[]; .line == $(line "$2"))" true
}

@test "the page leads with false sharing, and not once that is mended" {
	compile "$EXAMPLES/counters.c" -O2
	trace t
	report
	holds '.findings[0] | [.topic, (.title | test("counters.received, counters.sent"))]' \
		'["False sharing",true]'
	finds 'False sharing' '++counters.sent'
	finds 'False sharing' '++counters.received'
	browse
	shows 'id="findings"' 'False sharing' 'href="#line-0-' 'mttrace sharing t.mtt' 'id="heat"'
	compile "$EXAMPLES/counters.c" -O2 -DFIXED
	trace t
	report
	holds '.findings | map(select(.severity != "fact"))' '[]'
}

@test "advice on a layout links to the structure, in a header where nothing ran" {
	sed -n '/^struct entry {/,/^};/p' "$EXAMPLES/hash.c" >entry.h
	sed '/^struct entry {/,/^};/c #include "entry.h"' "$EXAMPLES/hash.c" >table.c
	compile table.c -O2
	trace t
	report --l1=32K,8,64
	holds '.findings[0] | [.topic, (.detail | test("struct entry {"))]' '["Layout",true]'
	# shellcheck disable=SC2016
	holds '.findings[0].places[0] as $at | .sources[] | select(.path == $at.path) |
		.text["\($at.line)"]' 'struct entry {'
}

@test "a crash has its place, and the advice for a run names no deleted trace" {
	printf 'int main(void) {\n\treturn *(volatile int *)8;\n}\n' >null.c
	compile null.c
	launch mttrace report -o page.html -- ./a.out 'two words'
	browse
	shows Crash 'Segmentation fault in main' '>null.c:2<' \
		"mttrace history --crash -- ./a.out 'two words'"
	same 'traces named' "$(grep -c '[.]mtt' page.html)" 0
}

@test "a crash links to the store that spoiled its pointer" {
	compile "$EXAMPLES/overflow.c" -O1
	trace t
	report
	finds Crash 'The crash.'
	finds Crash "*to = '\\0'"
}

@test "errors come first, and then waits and the heap, each with its lines" {
	compile "$PROGRAMS/troubled.c" -O0
	trace t
	report
	holds '.findings | map(.topic) | .[:2] + (.[2:] | sort)' \
		'["Use after free","Leak","Heap","Lock","Temporary blocks","Unused memory"]'
	finds 'Use after free' '/* Stale. */'
	finds 'Use after free' '/* Freed. */'
	finds Leak '/* Lost. */'
	finds Lock '/* Waits. */'
	finds 'Temporary blocks' '/* Temporary. */'
	finds 'Unused memory' '/* Idle. */'
	finds Heap '/* Idle. */'
	browse
	shows 'Use after free' 'mttrace check t.mtt' 'mttrace locks t.mtt' 'id="heat"'
	report --window=0%.. --fn='late*'
	holds '.findings | map([.topic, .command])' \
		"[[\"Lock\",\"mttrace locks --fn='late*' --window=0%.. t.mtt\"]]"
}

@test "of a long run, a part is examined and the page says so" {
	compile "$PROGRAMS/troubled.c" -O0
	trace t long
	report
	holds '.findings | map(select(.severity == "error") | [.topic, .share < 0.25])' \
		'[["Use after free",true]]'
	holds '.facts[0].line_period' 1
	holds '.omissions[0] | [(.text | test("^Only the first")), .command]' \
		'[true,"mttrace check t.mtt"]'
	report --thorough
	holds '[.omissions, (.findings | map(select(.severity == "error").topic))]' \
		'[[],["Use after free","Leak"]]'
}

@test "a long run's curve and footprint are estimated closely, and the page says so" {
	compile "$ROOT/test/bench/chase.c" -O2
	trace t 8
	exact=$(mttrace reuse --line-size=64 --format=json t.mtt)
	report --l1=32k,8,64
	holds '.facts[0].line_period' 8
	holds "[(.curve[] | . as \$point | $exact.rows[] | select(.cache_size == \$point.bytes) |
		\$point.ratio / .miss_ratio), .facts[0].footprint / $exact.footprint] |
		[length > 8, min > 0.9, max < 1.1]" '[true,true,true]'
	browse
	[[ $output == *'Estimated from one cache line in 8'* ]]
}
