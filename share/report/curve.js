// The miss-ratio curve, over cache sizes on a logarithmic scale.
"use strict";

const PLOT = {width: 380, height: 310, right: 354, top: 20, bottom: 288};
const LABEL_DIGIT_WIDTH = 7;
const RATIO_STEPS = [0, 1, 2, 3, 4, 5];

/** @typedef {(value: number) => number} Scale */

/**
 * @param {number} x
 * @param {number} y
 * @param {"middle" | "end"} anchor
 * @param {string} text
 */
function plotLabel(x, y, anchor, text) {
	return shape("text", {x, y, "text-anchor": anchor}, [text]);
}

/**
 * @param {number} ceiling
 * @param {number} left
 * @param {Scale} y
 */
function ratioAxis(ceiling, left, y) {
	return RATIO_STEPS.map(n => n * ceiling / 5).flatMap(ratio => [
		shape("path", {class: "grid",
			d: `M${left} ${y(ratio)}H${PLOT.right}`}),
		plotLabel(left - 6, y(ratio) + 4, "end", twoDigitPercent(ratio)),
	]);
}

/**
 * @param {number} least
 * @param {number} most
 * @param {Scale} x
 */
function sizeAxis(least, most, x) {
	const factor = 2 ** Math.max(1, Math.ceil(Math.log2(most / least) / 5));
	const labels = [];

	for (let size = least; size <= most; size *= factor)
		labels.push(
			plotLabel(x(size), PLOT.bottom + 16, "middle", byteSize(size)));
	return labels;
}

/**
 * @param {Level} level
 * @param {Scale} x
 */
function levelMark({name, size}, x) {
	return [
		shape("path",
			{class: "level", d: `M${x(size)} ${PLOT.top}V${PLOT.bottom}`}),
		plotLabel(x(size), PLOT.top - 6, "middle", name),
	];
}

/**
 * The least of 1, 0.5, 0.25, 0.1, 0.05 and so on that is not below a ratio.
 * @param {number} ratio
 */
function ceilingOf(ratio) {
	const decade = 10 ** Math.ceil(Math.log10(ratio || 1));

	return [decade / 4, decade / 2].find(limit => limit >= ratio) ?? decade;
}

/**
 * Marks the point that is under the mouse, or that the arrow keys have reached.
 * @param {SVGElement} chart
 * @param {{x: number, y: number, text: string}[]} points
 * @param {HTMLElement} caption
 */
function addPointMarker(chart, points, caption) {
	const marker = shape("circle", {class: "point", r: 0});
	let index = 0;

	/** @param {number} chosen */
	function choose(chosen) {
		const {x, y, text} = points[index = clamp(chosen, 0, points.length - 1)];

		for (const [name, value] of Object.entries({cx: x, cy: y, r: 4}))
			marker.setAttribute(name, String(value));
		return text;
	}

	chart.append(marker);
	chart.addEventListener("focus", () => { caption.textContent = choose(index); });
	onArrows(chart, (across, down) => {
		caption.textContent = choose(index + across + down);
	});
	addTip(chart, event => {
		const scale = /** @type {SVGSVGElement} */ (chart).getScreenCTM() ?? new DOMMatrix();
		const x = (event.clientX - scale.e) / scale.a;

		return [choose(points.filter(point => point.x < x).length)];
	});
}

/** @param {Report} report */
function drawCurve({curve, levels, facts: [{line_period}]}) {
	const least = curve[0].bytes, most = curve[curve.length - 1].bytes;
	const ceiling = ceilingOf(curve[0].ratio);
	const left = 12 + LABEL_DIGIT_WIDTH *
		Math.max(...RATIO_STEPS.map(n => twoDigitPercent(n * ceiling / 5).length));
	/** @type {Scale} */
	const x = size => left + (PLOT.right - left) *
		Math.log(size / least) / Math.log(most / least);
	/** @type {Scale} */
	const y = ratio => PLOT.bottom - (PLOT.bottom - PLOT.top) * ratio / ceiling;
	const points = curve.map(({bytes, ratio}) => ({x: x(bytes), y: y(ratio),
		text: `${percent(ratio)} miss in ${byteSize(bytes)}`}));
	const line = `M${points.map(point => `${point.x} ${point.y}`).join("L")}`;
	const chart = shape("svg", {viewBox: `0 0 ${PLOT.width} ${PLOT.height}`}, [
		...ratioAxis(ceiling, left, y),
		...sizeAxis(least, most, x),
		...levels.filter(({size}) => size >= least && size <= most)
			.flatMap(level => levelMark(level, x)),
		shape("path", {class: "area", d: `${line}V${y(0)}H${x(least)}`}),
		shape("path", {class: "line", d: line}),
	]);
	const caption = readout();

	makeFocusable(chart, "Miss ratio by cache size");
	addPointMarker(chart, points, caption);
	return [note("For one fully associative, least-recently-used cache." + (line_period > 1 ?
		` Estimated from one cache line in ${line_period}; mttrace reuse is exact.` : "")),
	chart, caption];
}
