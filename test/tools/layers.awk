# See ./layers. The first file is the architecture page, and the rest are source.
# A row of the page is "| `folder` | job | `folder`, `folder` |". A folder may
# use the folders in its last cell, and all that those may use in turn.

BEGIN {
	MAX_FILES = 32
	for (n = 2; n < ARGC; n++) {
		is_source[ARGV[n]]
		file_count[folder_of(ARGV[n])]++
	}
}

function folder_of(path) { sub("/[^/]*$", "", path); return path }
function module_of(path) { sub("\\.[a-zA-Z]+$", "", path); return path }
function complain(text) { print "layers: " text; failed = 1 }

# The last cell may shorten a name to what follows a parent of the row's folder.
function folder_named(name, from) {
	for (; from ~ "/"; from = folder_of(from))
		if ((from "/" name) in cell)
			return from "/" name
	return (from "/" name) in cell ? from "/" name : name
}

# Looks beside the including file and in its parents, and then everywhere.
function header_named(name, from,    path) {
	for (from = folder_of(from); ; from = folder_of(from)) {
		if ((from "/" name) in is_source)
			return from "/" name
		if (from !~ "/")
			break
	}
	for (path in is_source)
		if (substr(path, length(path) - length(name)) == "/" name)
			return path
}

# An edge of the graph `next_of`, which lists each node's successors.
function add_edge(next_of, from, to) { next_of[from] = next_of[from] " " to }

function allow_all_that(folder, used,    names, n) {
	for (n = split(uses[used], names); n > 0; n--) {
		if ((folder, names[n]) in allowed)
			continue
		allowed[folder, names[n]]
		allow_all_that(folder, names[n])
	}
}

function find_circles(next_of, node, trail,    names, n) {
	if (node in on_trail)
		complain("a circle: " substr(trail, index(trail, " " node " ") + 1) node)
	if (node in visited)
		return
	visited[node]
	on_trail[node]
	for (n = node in next_of ? split(next_of[node], names) : 0; n > 0; n--)
		find_circles(next_of, names[n], trail node " ")
	delete on_trail[node]
}

function check_graph(next_of,    node) {
	delete visited
	for (node in next_of)
		find_circles(next_of, node, " ")
}

function read_table(    folder, words, n, count, used) {
	for (folder in cell) {
		if (!(folder in file_count))
			complain("the table has " folder ", which holds no source")
		count = split(cell[folder], words, "`")
		for (n = 2; n < count; n += 2) {
			used = folder_named(words[n], folder)
			if (!(used in cell))
				complain(folder " may use " used ", which has no row")
			add_edge(uses, folder, used)
		}
	}
	check_graph(uses)
	for (folder in cell)
		allow_all_that(folder, folder)
}

function check_folders(    folder) {
	for (folder in file_count) {
		if (!(folder in cell))
			complain(folder " has no row in the architecture page's table")
		if (file_count[folder] > MAX_FILES)
			complain(folder " has " file_count[folder] " files; split it")
	}
}

function check_include(file, header,    from, to) {
	from = folder_of(file)
	to = folder_of(header)
	if (from != to && from in cell && !((from, to) in allowed))
		complain(file " includes " header ", but " from " may not use " to)
	if (module_of(file) != module_of(header))
		add_edge(includes, module_of(file), module_of(header))
}

FILENAME == ARGV[1] {
	if ($0 ~ /^\| `(driver|passlib|runtime)[a-z0-9_\/]*` \|/ && split($0, cells, "|") == 5) {
		gsub(/[ `]/, "", cells[2])
		cell[cells[2]] = cells[4]
	}
	next
}

!has_table++ { read_table(); check_folders() }

# The public headers, whose names start with "mt", may be in angle brackets.
/^#include ("|<mt)/ {
	split($0, words, /["<>]/)
	if ((found = header_named(words[2], FILENAME)) != "")
		check_include(FILENAME, found)
}

END {
	check_graph(includes)
	exit failed
}
