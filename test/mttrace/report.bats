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

# browse [ANCHOR]: what the page has drawn, into $output. Its scripts must not fail.
browse() {
	HOME=$TMPDIR launch chromium --headless --no-sandbox --disable-gpu \
		--host-resolver-rules='MAP * ~NOTFOUND' --enable-logging=stderr \
		--dump-dom "file://$PWD/page.html${1-}" >dom.html 2>browser.log
	same 'the console' "$(grep CONSOLE browser.log)" ''
	output=$(sed -n '/<body>/,/<div id="tip"/p' dom.html)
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
	holds '[.heat.functions[], .heat.rows[].kind] | unique' '["fill","global"]'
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
	holds '.warnings | map(.text | test("Segmentation fault"))' '[true]'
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
