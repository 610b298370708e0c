// The source, one file at a time, with counts beside each line.
"use strict";

/** @type {("runs" | "loads" | "stores" | "misses")[]} */
const LINE_COUNTS = ["runs", "loads", "stores", "misses"];

/**
 * @param {number} listing
 * @param {number} line
 */
function lineAnchor(listing, line) {
	return `#line-${listing}-${line}`;
}

function foldRow() {
	const cell = element("td", "fold", ["⋯"]);

	cell.colSpan = LINE_COUNTS.length + 2;
	return element("tr", "", [cell]);
}

/**
 * @param {Listing} listing
 * @param {number} chosen A line to mark, or 0.
 */
function listingTable({lines}, chosen) {
	const most = LINE_COUNTS.map(
		key => lines.reduce((a, row) => Math.max(a, row[key]), 0));
	const rows = lines.flatMap((row, i) => {
		const ran = LINE_COUNTS.some(key => row[key]);
		const made = element("tr", row.line === chosen ? "chosen" : "", [
			...LINE_COUNTS.map((key, n) => barCell(row[key], most[n])),
			element("td", "number", [String(row.line)]),
			element("td", ran ? "code" : "code idle", [row.text]),
		]);

		return row.line === (lines[i - 1]?.line ?? 0) + 1 ?
			[made] : [foldRow(), made];
	});

	return table([["runs", "count"], ["loads", "count"], ["stores", "count"],
		["L1 misses", "count"], ["line", "number"], ["", ""]], rows);
}

/** @param {Listing} listing */
function listingTitle({path, found, changed}) {
	if (!found)
		return `${path} (not found)`;
	return changed ? `${path} (changed since the run)` : path;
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
		view.querySelector(".chosen")?.scrollIntoView({block: "center"});
	}

	function followAnchor() {
		const match = location.hash.match(/^#line-(\d+)-(\d+)$/);

		if (match !== null && Number(match[1]) < sources.length) {
			chooser.selectedIndex = Number(match[1]);
			show(Number(match[2]));
		}
	}

	chooser.ariaLabel = "File";
	chooser.addEventListener("change", () => show(0));
	for (const type of ["load", "hashchange"])
		window.addEventListener(type, followAnchor);
	show(0);
	return [note("The lines that ran and those near them, busiest file first."),
		chooser, view];
}
