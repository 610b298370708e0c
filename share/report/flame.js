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
 * The frame's part of the width, when `zoomed` has all of it.
 * @param {PlacedFrame} frame
 * @param {PlacedFrame} zoomed
 */
function extentIn(frame, zoomed) {
	const offset = frame.start - zoomed.start;
	const left = Math.max(0, offset / zoomed.weight);

	return {left,
		width: Math.min(1, (offset + frame.weight) / zoomed.weight) - left};
}

/**
 * @param {PlacedFrame} frame
 * @param {PlacedFrame} zoomed
 */
function frameButton(frame, zoomed) {
	const {left, width} = extentIn(frame, zoomed);
	const isAncestor = frame.depth < zoomed.depth;
	const button = element("button", isAncestor ? "frame ancestor" : "frame",
		width < 0.02 ? [] : [nameToFit(frame.name, width)]);

	button.ariaLabel = frame.name;
	button.tabIndex = frame === zoomed ? 0 : -1;
	Object.assign(button.style, {
		left: `${100 * left}%`,
		width: `${100 * width}%`,
		top: `${frame.depth * FRAME_HEIGHT}px`,
		background: isAncestor ? "" : colourOf(frame.name, frame.library),
	});
	return button;
}

/**
 * The frame that an arrow key leads to, if there is one.
 * @param {PlacedFrame[]} shown
 * @param {PlacedFrame} from
 * @param {number} across
 * @param {number} down
 */
function neighbourOf(shown, from, across, down) {
	const row = shown.filter(frame => frame.depth === from.depth + down);

	if (down === 0)
		return row[row.indexOf(from) + across];
	return row.find(frame => frame.start <= from.start &&
		from.start < frame.start + frame.weight);
}

/** @param {Report} report */
function drawFlame({flame: {unit, frames}, sources, facts: [facts]}) {
	const placed = placeFrames(frames);
	const graph = element("div", "frames");
	const caption = readout();
	/** @type {(weight: number) => string} */
	const count = unit === "accesses" && facts.period > 1 ?
		weight => `about ${brief(weight)}` : whole;

	/** @param {Frame} frame */
	const describe = frame => [frame.name, `${count(frame.weight)} ${unit}`,
		`${percent(frame.weight / frames[0].weight)} of all`];

	/** @param {Frame} frame */
	function showCaption(frame) {
		caption.replaceChildren(describe(frame).join(" · "),
			...frame.path ? [" · busiest at ", sourceLink(frame, sources)] : []);
	}

	/** @param {PlacedFrame} zoomed */
	function zoomTo(zoomed) {
		const shown = placed.filter(
			frame => extentIn(frame, zoomed).width >= LEAST_FRAME_SHARE);
		const buttons = new Map(shown.map(frame => [frame, frameButton(frame, zoomed)]));
		const depth = shown.reduce((most, frame) => Math.max(most, frame.depth), 0);

		for (const [frame, button] of buttons) {
			button.addEventListener("click",
				() => zoomTo(frame)?.focus({preventScroll: true}));
			button.addEventListener("focus", () => showCaption(frame));
			onArrows(button, (across, down) =>
				buttons.get(neighbourOf(shown, frame, across, down) ?? frame)?.focus());
			addTip(button, () => describe(frame));
		}
		byId("tip").hidden = true;
		graph.style.height = `${(depth + 1) * FRAME_HEIGHT}px`;
		graph.replaceChildren(element("div", "", [...buttons.values()]));
		showCaption(zoomed);
		return buttons.get(zoomed);
	}

	zoomTo(placed[0]);
	return [
		note(`Width is ${unit}, with callers above and library headers in blue. ` +
			"Click a frame, or use the arrow keys and Enter, to zoom in and " +
			"get a link to its source."),
		element("div", "scroll", [graph]), caption,
	];
}
