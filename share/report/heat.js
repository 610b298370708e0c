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
 * @template Item
 * @param {Item[]} items
 * @param {number} share
 */
function itemAt(items, share) {
	return items[Math.max(0,
		Math.min(items.length - 1, Math.floor(share * items.length)))];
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

/** @param {string[]} functions */
function phaseStrip(functions) {
	const starts = [...functions.keys()]
		.filter(i => functions[i] !== functions[i - 1]);

	return element("div", "phases", starts.map((start, n) => {
		const name = functions[start];
		const share = ((starts[n + 1] ?? functions.length) - start) /
			functions.length;
		const phase = element("div", "", share < 0.04 ? [] : [name]);

		phase.style.width = `${100 * share}%`;
		phase.style.background = colourOf(name);
		addTip(phase, () => [name]);
		return phase;
	}));
}

/**
 * @param {Heat} heat
 * @param {number} most
 */
function timeAxis(heat, most) {
	const ramp = element("span", "ramp");

	ramp.style.background = `linear-gradient(to right, ${
		RAMP.map(colour => `rgb(${colour})`)})`;
	return element("div", "axis", [
		element("span", "", ["start"]),
		element("span", "", ["1", ramp, `${whole(most)} in a cell`]),
		element("span", "", [`${brief(heat.touches)} accesses`]),
	]);
}

/** @param {Report} report */
function drawHeat({heat, facts: [facts]}) {
	const bands = bandsOf(heat);
	const lines = bands.flatMap(({rows, height}) =>
		rows.flatMap(row => Array(height / rows.length).fill(row)));
	const most = Math.max(...heat.rows.map(row => Math.max(...row.touches)));
	const canvas = heatCanvas(lines, most);

	addTip(canvas, event => {
		const when = event.offsetX / canvas.clientWidth;
		const row = itemAt(lines, event.offsetY / canvas.clientHeight);

		return [row.object, `${byteSize(heat.row_bytes)} at ${row.address}`,
			counted(itemAt(row.touches, when), "access", "accesses"),
			`while mostly in ${itemAt(heat.functions, when)}`];
	});
	return [
		note(`A row is ${byteSize(heat.row_bytes)}; untouched ones are left ` +
			"out. The strip names the function that was busiest." +
			(facts.processes > 1 ?
				` This is the busiest process, pid ${heat.pid}.` : "")),
		element("div", "map", [phaseStrip(heat.functions),
			bandLabels(bands, heat, lines.length), canvas,
			timeAxis(heat, most)]),
	];
}
