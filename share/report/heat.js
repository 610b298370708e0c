// The heat map: time runs to the right, and addresses upwards.
"use strict";

const RAMP = [[59, 15, 112], [140, 41, 129], [222, 73, 104], [254, 159, 109],
	[252, 253, 191]];
const UNTOUCHED = [15, 12, 33];
const LABELLED_BANDS = 12;
const LEAST_BAND_SHARE = 0.05; // Room for a label.

/**
 * @typedef {object} Band Neighbouring rows of one kind of memory.
 * @property {HeatRow[]} rows Highest first.
 * @property {number} start Its first line of pixels.
 * @property {number} height
 */

/**
 * @param {Heat} heat
 * @returns {HeatRow[][]} Highest first.
 */
function rowsByKind(heat) {
	/** @type {HeatRow[][]} */
	const runs = [];

	for (const row of [...heat.rows].reverse()) {
		if (runs.at(-1)?.[0].kind !== row.kind)
			runs.push([]);
		runs[runs.length - 1].push(row);
	}
	return runs;
}

/**
 * Stretches small bands, so that a stack shows beside a large heap.
 * @param {Heat} heat
 * @returns {Band[]}
 */
function bandsOf(heat) {
	const runs = rowsByKind(heat);
	const least = runs.length > LABELLED_BANDS ? 1 :
		1.3 * LEAST_BAND_SHARE * heat.rows.length;
	let end = 0;

	return runs.map(rows => {
		const height = rows.length * Math.ceil(least / rows.length);

		end += height;
		return {rows, start: end - height, height};
	});
}

/**
 * @param {number} touches
 * @param {number} most
 * @returns {number[]} Red, green and blue, on a logarithmic scale.
 */
function heatColour(touches, most) {
	if (touches === 0)
		return UNTOUCHED;

	const at = (RAMP.length - 1) * Math.log1p(touches) / Math.log1p(most);
	const below = Math.min(Math.floor(at), RAMP.length - 2);

	return RAMP[below].map(
		(low, i) => low + (RAMP[below + 1][i] - low) * (at - below));
}

/**
 * @param {HeatRow[]} lines The row for each line of pixels.
 * @param {number} most
 */
function heatCanvas(lines, most) {
	const canvas = element("canvas", "");
	const image = new ImageData(lines[0].touches.length, lines.length);

	lines.forEach((row, y) => row.touches.forEach((touches, x) => image.data.set(
		[...heatColour(touches, most), 255], 4 * (y * image.width + x))));
	canvas.width = image.width;
	canvas.height = image.height;
	canvas.getContext("2d")?.putImageData(image, 0, 0);
	return canvas;
}

/**
 * @param {Band[]} bands
 * @param {Heat} heat
 * @param {number} total Lines of pixels.
 */
function bandLabels(bands, heat, total) {
	return element("div", "bands", bands.map(({rows, start, height}) => {
		const name = `${rows[0].kind} ${byteSize(rows.length * heat.row_bytes)}`;
		const label = element("div", "",
			height / total < 0.8 * LEAST_BAND_SHARE ? [] : [name]);

		label.title = `${name}, from ${rows[rows.length - 1].address}`;
		label.style.top = `${100 * start / total}%`;
		label.style.height = `calc(${100 * height / total}% - 2px)`;
		return label;
	}));
}

/** @param {StripPart} part */
function describePart({name, share}) {
	return name ? `about ${Math.round(100 * share)}% of accesses then were in ` +
		`${name} and what it calls` : "no one function made most accesses then";
}

/** @param {StripPart[]} parts One for each column. */
function phaseStrip(parts) {
	const starts = [...parts.keys()].filter(i => parts[i].name !== parts[i - 1]?.name);
	const strip = element("div", "phases", starts.map((start, n) => {
		const {name} = parts[start];
		const share = ((starts[n + 1] ?? parts.length) - start) / parts.length;
		const phase = element("div", name ? "" : "mixed",
			[name ? nameToFit(name, 0.6 * share) : "several"]);

		phase.style.width = `${100 * share}%`;
		phase.style.background = name && colourOf(name);
		return phase;
	}));

	addTip(strip, event => [describePart(parts[cellAt(strip, event, parts.length, 1).x])]);
	return strip;
}

/**
 * The cell under the mouse, of a grid that fills an element.
 * @param {Element} grid
 * @param {MouseEvent} event
 * @param {number} columns
 * @param {number} rows
 */
function cellAt(grid, event, columns, rows) {
	const {left, top, width, height} = grid.getBoundingClientRect();

	return {
		x: clamp(Math.floor((event.clientX - left) / width * columns), 0, columns - 1),
		y: clamp(Math.floor((event.clientY - top) / height * rows), 0, rows - 1),
	};
}

/**
 * @param {Heat} heat
 * @param {number} most
 * @param {number} period
 */
function timeAxis(heat, most, period) {
	const ramp = element("span", "ramp");

	ramp.style.background = `linear-gradient(to right, ${
		RAMP.map(colour => `rgb(${colour})`)})`;
	return element("div", "axis", [
		element("span", "", ["start"]),
		element("span", "", [whole(period), ramp, `${brief(most * period)} in a cell`]),
		element("span", "", [`${brief(heat.touches * period)} touches of cache lines`]),
	]);
}

/**
 * @param {Heat} heat
 * @param {HeatRow} row
 * @param {number} column
 * @param {number} period
 */
function describeCell(heat, row, column, period) {
	const object = row.objects[column];
	const name = heat.objects[Math.abs(object) - 1]?.name;
	const count = counted(row.touches[column] * period, "access", "accesses");

	return [object < 0 ? `${name}, and other objects` : name ?? "",
		`${byteSize(heat.row_bytes)} at ${row.address}`,
		period > 1 ? `about ${count}` : count];
}

/**
 * Adds a marker that the arrow keys move from cell to cell.
 * @param {HTMLElement} plot
 * @param {HeatRow[]} lines
 * @param {(x: number, y: number) => void} onMove
 */
function addMarker(plot, lines, onMove) {
	const marker = element("div", "marker");
	const columns = lines[0].touches.length;
	let x = 0, y = 0;

	/** @type {(across: number, down: number) => void} */
	function move(across, down) {
		const row = lines[y];

		x = clamp(x + across, 0, columns - 1);
		while (down !== 0 && lines[y] === row && y + down in lines)
			y += down;
		marker.style.left = `${100 * (x + 0.5) / columns}%`;
		marker.style.top = `${100 * (y + 0.5) / lines.length}%`;
		onMove(x, y);
	}

	plot.append(marker);
	plot.addEventListener("focus", () => move(0, 0));
	plot.addEventListener("click", event => {
		({x, y} = cellAt(plot, event, columns, lines.length));
		move(0, 0);
	});
	onArrows(plot, move);
}

/** @param {Report} report */
function heatNote({heat, facts: [{period, processes}]}) {
	return note([
		`A row is ${byteSize(heat.row_bytes)}, and untouched rows are left out.`,
		"The strip names the innermost function that, with its callees, made most accesses.",
		period > 1 && `This is a sample of one access in ${whole(period)}.`,
		processes > 1 && `This is the busiest process, pid ${heat.pid}.`,
	].filter(Boolean).join(" "));
}

/** @param {Report} report */
function drawHeat(report) {
	const {heat, facts: [{period}]} = report;
	const bands = bandsOf(heat);
	const lines = bands.flatMap(({rows, height}) =>
		rows.flatMap(row => Array(height / rows.length).fill(row)));
	const parts = heat.strip.flatMap(part => Array(part.columns).fill(part));
	const most = Math.max(...heat.rows.map(row => Math.max(...row.touches)));
	const plot = element("div", "plot", [heatCanvas(lines, most)]);
	const caption = readout();

	/** @type {(x: number, y: number) => string[]} */
	const describe = (x, y) => [...describeCell(heat, lines[y], x, period),
		describePart(parts[x])].filter(Boolean);

	makeFocusable(plot, "Heat map of addresses over time");
	addMarker(plot, lines, (x, y) => { caption.textContent = describe(x, y).join(" · "); });
	addTip(plot, event => {
		const {x, y} = cellAt(plot, event, parts.length, lines.length);

		return describe(x, y);
	});
	return [
		heatNote(report),
		element("div", "map", [phaseStrip(parts), bandLabels(bands, heat, lines.length),
			plot, timeAxis(heat, most, period)]),
		caption,
	];
}
