// The flame graph, with callers above what they call.
"use strict";

const FRAME_HEIGHT = 22;
const LEAST_FRAME_SHARE = 0.001;

/** @typedef {Frame & {start: number}} PlacedFrame */

/**
 * @param {Frame[]} frames
 * @returns {PlacedFrame[]}
 */
function placeFrames(frames) {
	const nextStart = [0]; // By depth.

	return frames.map(frame => {
		const start = nextStart[frame.depth];

		nextStart[frame.depth] += frame.weight;
		nextStart[frame.depth + 1] = start;
		return {...frame, start};
	});
}

/**
 * The frame's part of the width, when `focus` has all of it.
 * @param {PlacedFrame} frame
 * @param {PlacedFrame} focus
 */
function extentIn(frame, focus) {
	const offset = frame.start - focus.start;
	const left = Math.max(0, offset / focus.weight);

	return {left,
		width: Math.min(1, (offset + frame.weight) / focus.weight) - left};
}

/** @param {Report} report */
function drawFlame({flame: {unit, frames}}) {
	const placed = placeFrames(frames);
	const graph = element("div", "frames");

	/**
	 * @param {PlacedFrame} frame
	 * @param {PlacedFrame} focus
	 */
	function frameButton(frame, focus) {
		const {left, width} = extentIn(frame, focus);
		const button = element("button", "frame", width < 0.02 ? [] : [frame.name]);

		button.ariaLabel = frame.name;
		Object.assign(button.style, {
			left: `${100 * left}%`,
			width: `${100 * width}%`,
			top: `${frame.depth * FRAME_HEIGHT}px`,
			background: colourOf(frame.name),
			opacity: frame.depth < focus.depth ? 0.5 : 1,
		});
		button.addEventListener("click", () => zoomTo(frame));
		addTip(button, () => [frame.name, `${whole(frame.weight)} ${unit}`,
			`${percent(frame.weight / frames[0].weight)} of all`]);
		return button;
	}

	/** @param {PlacedFrame} focus */
	function zoomTo(focus) {
		const shown = placed.filter(
			frame => extentIn(frame, focus).width >= LEAST_FRAME_SHARE);
		const depth = shown.reduce((most, frame) => Math.max(most, frame.depth), 0);

		byId("tip").hidden = true;
		graph.style.height = `${(depth + 1) * FRAME_HEIGHT}px`;
		graph.replaceChildren(
			element("div", "", shown.map(frame => frameButton(frame, focus))));
	}

	zoomTo(placed[0]);
	return [
		note(`Width is ${unit}, with callers above. Click a frame to zoom.`),
		element("div", "scroll", [graph]),
	];
}
