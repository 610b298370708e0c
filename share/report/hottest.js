// The lines and the fields that miss the first cache level most.
"use strict";

/**
 * @param {string} className
 * @param {string} text Shown whole on hovering, since a cell may cut it.
 */
function textCell(className, text, shown = text) {
	const cell = element("td", className, [shown]);

	cell.title = text;
	return cell;
}

/** @param {Report} report */
function drawLines({lines, sources, levels: [first]}) {
	return [
		note(`By misses in an ${first.name} cache of ${byteSize(first.size)}. ` +
			"Code from system headers counts for your nearest line."),
		table([["misses", "count"], ["accesses", "count spare"], ["line", "place"],
			["function", "place spare"], ["source", ""]],
		lines.map(hot => element("tr", "", [
			barCell(hot.misses, missesOf(first)),
			barCell(hot.accesses, accessesOf(first), "spare"),
			element("td", "", [sourceLink(hot, sources)]),
			textCell("spare", hot.function, nameToFit(hot.function, 0.1)),
			textCell("code", hot.text),
		]))),
	];
}

/** @param {Report} report */
function drawFields({fields, sources, levels: [first]}) {
	return [
		note("Fields have names in code that was built with -g."),
		table([["misses", "count"], ["field", ""], ["most at", "link"]],
			fields.map(row => element("tr", "", [
				barCell(row.misses, missesOf(first)),
				textCell("code", row.field),
				element("td", "", [sourceLink(row, sources)]),
			]))),
	];
}
