// The lines and the fields that miss the first cache level most.
"use strict";

/**
 * @param {string} className
 * @param {string} text Shown whole on hovering, since a cell may cut it.
 */
function textCell(className, text) {
	const cell = element("td", className, [text]);

	cell.title = text;
	return cell;
}

/**
 * @param {HotLine} hot
 * @param {Listing[]} sources
 */
function placeCell({path, line}, sources) {
	const place = `${baseName(path) || "?"}:${line}`;
	const listing = sources.findIndex(source => source.path === path);
	const link = element("a", "", [place]);

	if (listing === -1 || line === 0)
		return textCell("", place);
	link.href = lineAnchor(listing, line);
	link.title = path;
	return element("td", "", [link]);
}

/** @param {Report} report */
function drawLines({lines, sources, levels: [first]}) {
	return [
		note(`By misses in an ${first.name} cache of ${byteSize(first.size)}.`),
		table([["misses", "count"], ["accesses", "count"], ["line", "place"],
			["function", "place"], ["source", ""]],
		lines.map(hot => element("tr", "", [
			barCell(hot.misses, missesOf(first)),
			barCell(hot.accesses, accessesOf(first)),
			placeCell(hot, sources),
			textCell("", hot.function),
			textCell("code", hot.text),
		]))),
	];
}

/** @param {Report} report */
function drawFields({fields, levels: [first]}) {
	return [
		note("Fields have names in code that was built with -g."),
		table([["misses", "count"], ["field", ""]],
			fields.map(({field, misses}) => element("tr", "", [
				barCell(misses, missesOf(first)),
				textCell("code", field),
			]))),
	];
}
