# Compares the stops in two transcripts, gdb's and then mttrace's. Where mttrace
# says that it does not know a value, gdb may show anything. Such lines are
# counted as withheld.

BEGIN { for (byte = 128; byte < 256; byte++) escape[sprintf("%c", byte)] = sprintf("\\%o", byte) }

FNR == 1 { side++; is_inside = 0 }
/^@stop/ { stop = ++stops[side]; is_inside = 1; next }
/^@end/ { is_inside = 0 }

# A trace has no frames of untraced code, and only gdb's have addresses.
is_inside && /^#[0-9]/ {
	if ($0 !~ / at [^ ]+:[0-9]+$/)
		next
	sub(/^#[0-9]+ +(0x[0-9a-f]+ in )?/, "#")
	sub(/ at [^ ]*\//, " at ")
}

is_inside {
	# gdb knows the recorder's stand-in for malloc() by its own name.
	gsub(/ <watch_/, " <")
	# It takes the symbol "f.x" of a static local for an Ada name, "f[x]".
	while (match($0, / <[a-z0-9_]+\[[A-Za-z0-9_]+\]/)) {
		symbol = substr($0, RSTART, RLENGTH - 1)
		sub(/\[/, ".", symbol)
		$0 = substr($0, 1, RSTART - 1) symbol substr($0, RSTART + RLENGTH)
	}
	# gdb prints some invisible characters as they are, and mttrace escapes them.
	while (match($0, /[\200-\377]/))
		$0 = substr($0, 1, RSTART - 1) escape[substr($0, RSTART, 1)] substr($0, RSTART + 1)
	if (masks)
		gsub(/0x[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]+/, "ADDRESS")
	text[side, stop, ++lines[side, stop]] = $0

	# gdb's order of a scope's variables varies, so they are matched by name.
	name = /^#/ ? "#" : $1
	name = name SUBSEP (++uses[side, stop, name])
	if (side == 1)
		name_of[stop, lines[side, stop]] = name
	else
		named[stop, name] = $0
}

# Whether the parts of `ours` around what it withholds are in `theirs`, in order.
function fits(ours, theirs,    parts, count, n, at) {
	gsub(/<(uninitialised|unknown)>( <repeats [0-9]+ times>)?/, "\001", ours)
	sub(/<last seen.*/, "\001", ours)
	# Uninitialised structures are all alike, where gdb's differ.
	sub(/\001\}+ <repeats.*/, "\001", ours)
	# gdb may fold structures that are withheld whole, and that mttrace lists.
	while (gsub(/\{([A-Za-z0-9_]+ = \001(, )?)+\}/, "\001", ours))
		continue
	# gdb counts a string's NUL among any unwritten zeros that follow it.
	gsub(/(\\000)?", \001/, "\001", ours)
	gsub(/\001, "/, "\001", ours)
	gsub(/\001(, \001)+/, "\001", ours)
	count = split(ours, parts, "\001")
	if (count == 1 || index(theirs, parts[1]) != 1)
		return 0
	for (n = 2; n <= count; n++) {
		theirs = substr(theirs, (n == 2 ? 1 : at) + length(parts[n - 1]))
		if (parts[n] != "" && (at = index(theirs, parts[n])) == 0)
			return 0
	}
	return 1
}

# gdb cuts a string that ends in part of a character, and may drop a byte of it.
function fits_cut(ours, theirs) {
	if (!sub(/("[^"]*", )?<incomplete sequence.*/, "", theirs))
		return 0
	return index(ours, theirs) == 1
}

function compare(theirs, ours,    n, mine) {
	for (n = 1; n <= lines[1, theirs] || n <= lines[2, ours]; n++) {
		mine = n <= lines[1, theirs] ? named[ours, name_of[theirs, n]] : text[2, ours, n]
		if (mine == text[1, theirs, n] || fits_cut(mine, text[1, theirs, n])) {
			same++
		} else if (fits(mine, text[1, theirs, n])) {
			withheld[mine ~ /<(unknown|last seen)/]++
		} else if (different++ < 20) {
			print "stop " theirs ", " text[1, theirs, 1]
			print "  gdb:     " text[1, theirs, n]
			print "  mttrace: " mine
		}
	}
}

END {
	for (n = 1; n <= stops[2]; n++)
		compare(n, direction == "forwards" ? n : stops[2] + 1 - n)
	printf "%s: %d stops, %d lines the same, %d uninitialised, %d unknown, %d different\n",
		direction, stops[2], same, withheld[0], withheld[1], different
	exit different != 0 || same == 0 || stops[1] != stops[2]
}
