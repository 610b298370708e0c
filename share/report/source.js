// The source, one file at a time, with counts beside each line.
"use strict";

/** @type {("runs" | "loads" | "stores" | "misses")[]} */
const LINE_COUNTS = ["runs", "loads", "stores", "misses"];

// At first, so many of a file's busiest lines are shown, with those near them.
const OPEN_LINES = 400;
const NEAR_LINES = 3;
const LINES_PER_UNFOLDING = 200;

/**
 * The place as FILE:LINE, which is a link if the page has that file.
 * @param {Place} place
 * @param {Listing[]} sources
 */
function sourceLink({path, line}, sources) {
	const listing = sources.findIndex(source => source.path === path);
	const text = path ? `${baseName(path)}:${line}` : "";
	const link = element("a", "", [text]);

	if (listing === -1 || line === 0)
		return element("span", "", [text]);
	link.href = `#line-${listing}-${line}`;
	link.title = path;
	return link;
}

/**
 * @param {Listing} listing
 * @param {number} chosen
 * @returns {Set<number>} The lines that are not folded away at first.
 */
function openLines({lines, text}, chosen) {
	/** @param {SourceLine} row */
	const weight = row => row.runs + row.loads + row.stores + row.misses;
	const busiest = [...lines].sort((a, b) => weight(b) - weight(a))
		.slice(0, OPEN_LINES).map(row => row.line);
	const open = new Set(chosen > 0 ? [...busiest, chosen] : busiest);

	for (const line of [...open]) {
		const reach = line === chosen ? 5 * NEAR_LINES : NEAR_LINES;

		for (let near = line - reach; near <= line + reach; near++)
			if (near in text)
				open.add(near);
	}
	return open;
}

/**
 * @param {Listing} listing
 * @returns {(line: number) => HTMLElement} Makes the row of a line.
 */
function lineMaker({lines, text}) {
	const counts = new Map(lines.map(row => [row.line, row]));
	const most = LINE_COUNTS.map(
		key => lines.reduce((a, row) => Math.max(a, row[key]), 0));

	return line => {
		const row = counts.get(line);
		const made = element("tr", "", [
			...LINE_COUNTS.map((key, n) => barCell(row?.[key] ?? 0, most[n], key)),
			element("td", "number", [String(line)]),
			element("td", row ? "code" : "code idle", [text[line] ?? ""]),
		]);

		made.dataset.line = String(line);
		made.tabIndex = -1;
		return made;
	};
}

/**
 * The rows for the lines from `first` to `last`, with a fold for each run of
 * those that are not open.
 * @param {number[]} known The lines that the page has, in order.
 * @param {(line: number) => boolean} isOpen
 * @param {(line: number) => HTMLElement} makeLine
 * @param {number} first
 * @param {number} last
 */
function listingRows(known, isOpen, makeLine, first, last) {
	const rows = [];
	/** @type {number[]} */
	let folded = [];

	for (const line of [...known, last + 1]) {
		if (line <= last && !isOpen(line)) {
			folded.push(line);
			continue;
		}
		if (line > first)
			rows.push(foldRow(folded, makeLine, first, line - 1));
		if (line <= last)
			rows.push(makeLine(line));
		folded = [];
		first = line + 1;
	}
	return rows;
}

/**
 * @param {number[]} known Those of its lines that the page has.
 * @param {(line: number) => HTMLElement} makeLine
 * @param {number} first
 * @param {number} last
 * @returns {HTMLElement}
 */
function foldRow(known, makeLine, first, last) {
	const range = first === last ? `line ${first}` : `lines ${first} to ${last}`;
	const button = element("button", "", [`Show ${range}`]);
	const cell = element("td", "fold",
		[known.length > 0 ? button : `This page does not have ${range}`]);
	const row = element("tr", "", [cell]);

	cell.colSpan = LINE_COUNTS.length + 2;
	button.addEventListener("click", () => {
		const end = known[LINES_PER_UNFOLDING] ?? Infinity;
		const rows = listingRows(known, line => line < end, makeLine, first, last);

		row.replaceWith(...rows);
		rows.find(made => made.dataset.line)?.focus({preventScroll: true});
	});
	return row;
}

/**
 * @param {Listing} listing
 * @param {number} chosen A line that must be shown, or 0.
 */
function listingTable(listing, chosen) {
	const open = openLines(listing, chosen);
	const known = [...new Set([...Object.keys(listing.text).map(Number),
		...listing.lines.map(row => row.line), ...open])].sort((a, b) => a - b);
	const last = Math.max(listing.length, known.at(-1) ?? 0);

	return table([["runs", "count runs"], ["loads", "count loads"],
		["stores", "count stores"], ["L1 misses", "count misses"],
		["line", "number"], ["source", ""]],
	listingRows(known, line => open.has(line), lineMaker(listing), 1, last));
}

/** @param {Listing} listing */
function listingTitle({path, found, changed}) {
	if (!found)
		return `${path} (not found; see --source-map)`;
	return changed ? `${path} (changed since it was compiled)` : path;
}

/** @param {Report} report */
function drawSource({sources}) {
	const chooser = element("select", "",
		sources.map(listing => element("option", "", [listingTitle(listing)])));
	const view = element("div", "scroll");

	/** @param {number} line */
	function show(line) {
		view.replaceChildren(listingTable(sources[chooser.selectedIndex], line));
		view.scrollTop = 0;

		/** @type {HTMLElement | null} */
		const row = view.querySelector(`[data-line="${line}"]`);

		row?.classList.add("chosen");
		row?.focus({preventScroll: true});
		row?.scrollIntoView({block: "center"});
	}

	/** @param {string} anchor */
	function follow(anchor) {
		const match = anchor.match(/^#line-(\d+)-(\d+)$/);

		if (match !== null && Number(match[1]) < sources.length) {
			chooser.selectedIndex = Number(match[1]);
			show(Number(match[2]));
		}
	}

	chooser.ariaLabel = "File";
	chooser.addEventListener("change", () => show(0));
	for (const type of ["load", "hashchange"])
		window.addEventListener(type, () => follow(location.hash));
	// A link to where the address already points causes no "hashchange".
	document.addEventListener("click", ({target}) => {
		if (target instanceof HTMLAnchorElement && target.hash === location.hash)
			follow(target.hash);
	});
	show(0);
	return [
		note("The busiest file comes first. Runs are those of the line's " +
			"busiest block. In optimised code they can differ from what the " +
			"source implies, because loops are unrolled and vectorised, and " +
			"lines are merged and moved."),
		chooser, view];
}
