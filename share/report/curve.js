// The miss-ratio curve, over cache sizes on a logarithmic scale.
"use strict";

const PLOT = {width: 380, height: 310, left: 38, right: 358, top: 20, bottom: 288};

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
 * @param {Scale} y
 */
function ratioAxis(ceiling, y) {
	return [0, 1, 2, 3, 4, 5].map(n => n * ceiling / 5).flatMap(ratio => [
		shape("path", {class: "grid",
			d: `M${PLOT.left} ${y(ratio)}H${PLOT.right}`}),
		plotLabel(PLOT.left - 6, y(ratio) + 4, "end",
			`${Number((100 * ratio).toPrecision(2))}%`),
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

/** @param {Report} report */
function drawCurve({curve, levels}) {
	const least = curve[0].bytes, most = curve[curve.length - 1].bytes;
	const ceiling = ceilingOf(curve[0].ratio);
	/** @type {Scale} */
	const x = size => PLOT.left + (PLOT.right - PLOT.left) *
		Math.log(size / least) / Math.log(most / least);
	/** @type {Scale} */
	const y = ratio => PLOT.bottom - (PLOT.bottom - PLOT.top) * ratio / ceiling;
	const line = `M${curve.map(at => `${x(at.bytes)} ${y(at.ratio)}`).join("L")}`;
	const points = curve.map(({bytes, ratio}) => {
		const point =
			shape("circle", {class: "point", cx: x(bytes), cy: y(ratio), r: 5});

		addTip(point, () => [`${percent(ratio)} miss`, `in ${byteSize(bytes)}`]);
		return point;
	});

	return [
		note("Of one fully associative, least-recently-used cache."),
		shape("svg", {viewBox: `0 0 ${PLOT.width} ${PLOT.height}`}, [
			...ratioAxis(ceiling, y),
			...sizeAxis(least, most, x),
			...levels.filter(({size}) => size >= least && size <= most)
				.flatMap(level => levelMark(level, x)),
			shape("path", {class: "area", d: `${line}V${y(0)}H${x(least)}`}),
			shape("path", {class: "line", d: line}),
			...points,
		]),
	];
}
