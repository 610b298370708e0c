// Uses the report's page as a person would. Each scene returns what it saw.
"use strict";

const find = selector => document.querySelector(selector);
const all = selector => [...document.querySelectorAll(selector)];
const settle = () => new Promise(resolve => setTimeout(resolve, 50));

function press(key) {
	document.activeElement.dispatchEvent(
		new KeyboardEvent("keydown", {key, bubbles: true}));
}

// A headless window never has the focus, so the event must be sent as well.
function focusOn(target) {
	target.focus();
	target.dispatchEvent(new FocusEvent("focus"));
}

// Returns the line that a link brings into view, or null.
async function follow(link) {
	window.scrollTo(0, 0);
	link.click();
	await settle();

	const row = find(".chosen"), {top, bottom} = row.getBoundingClientRect();

	return top >= 0 && bottom <= window.innerHeight &&
		document.activeElement === row ? Number(row.dataset.line) : null;
}

function readChart(section, chart, key) {
	const read = () => find(`#${section} .readout`).textContent;

	focusOn(find(`#${section} ${chart}`));

	const first = read();

	press(key);
	return [first, read()];
}

async function walkFlame() {
	find(".frame").focus();
	press("ArrowDown");
	press("ArrowDown");

	const reached = document.activeElement.ariaLabel;

	document.activeElement.click();
	return [reached, document.activeElement.ariaLabel,
		await follow(find("#flame .readout a"))];
}

function unfold() {
	const hasFirstLine = () => find('[data-line="1"]') !== null;
	const before = hasFirstLine();

	find(".fold button").click();
	return [before, hasFirstLine()];
}

async function explore() {
	return {
		hotLine: [await follow(find("#lines a")), await follow(find("#lines a"))],
		field: await follow(find("#fields a")),
		flame: await walkFlame(),
		fold: unfold(),
		heat: readChart("heat", ".plot", "ArrowDown"),
		curve: readChart("curve", "svg", "ArrowRight"),
		llc: all("#summary small").at(-1).textContent,
	};
}

// As the Web Content Accessibility Guidelines define it.
function contrastOf(target) {
	const {color, backgroundColor, opacity} = getComputedStyle(target);
	const [a, b] = [color, backgroundColor].map(text => text.match(/[\d.]+/g)
		.slice(0, 3).map(part => ((part / 255 + 0.055) / 1.055) ** 2.4)
		.reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05));

	return opacity < 1 ? 0 : Math.max(a / b, b / a);
}

function squint() {
	const {width} = find("#curve svg").viewBox.baseVal;

	all(".frame").at(-1).click();
	return {
		dark: matchMedia("(prefers-color-scheme: dark)").matches,
		overflows: document.documentElement.scrollWidth > window.innerWidth,
		sourceWidth: find("#source td.code").offsetWidth,
		cutLabels: all("#curve text").map(label => label.getBBox())
			.filter(box => box.x < 0 || box.x + box.width > width).length,
		ancestorContrast: contrastOf(find(".frame")),
		curve: readChart("curve", "svg", "ArrowRight")[0],
	};
}

function play(scene) {
	window.addEventListener("load", async () => {
		const seen = document.createElement("output");

		seen.id = "seen";
		seen.textContent = btoa(JSON.stringify(await scene()).replace(/[^ -~]/g, "?"));
		document.body.append(seen);
	});
}
