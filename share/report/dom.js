// Builds elements. A string only ever becomes a text node or the value of an
// attribute, which is what keeps names from the trace from becoming markup.
"use strict";

const TIP_OFFSET = 14;

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, children = []) {
	const made = document.createElement(tag);

	if (className !== "")
		made.className = className;
	for (const child of children)
		made.append(child);
	return made;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, children = []) {
	const made = document.createElementNS("http://www.w3.org/2000/svg", tag);

	for (const [name, value] of Object.entries(attributes))
		made.setAttribute(name, String(value));
	made.append(...children);
	return made;
}

/** @param {string} text */
function note(text) {
	return element("p", "note", [text]);
}

/**
 * @param {[title: string, className: string][]} columns
 * @param {HTMLElement[]} rows
 */
function table(columns, rows) {
	const titles = columns.map(([title, name]) => element("th", name, [title]));

	return element("table", "", [
		element("thead", "", [element("tr", "", titles)]),
		element("tbody", "", rows),
	]);
}

/**
 * A count over a bar of its share.
 * @param {number} count
 * @param {number} total
 * @param {string} className
 */
function barCell(count, total, className = "") {
	const cell = element("td", `count bar ${className}`, [count ? whole(count) : ""]);

	cell.style.setProperty("--share", `${100 * count / (total || 1)}%`);
	return cell;
}

/**
 * @param {GlobalEventHandlers} target
 * @param {(event: MouseEvent) => string[]} describe Gives the tip's lines.
 */
function addTip(target, describe) {
	const tip = byId("tip");

	target.addEventListener("mousemove", event => {
		const page = document.documentElement;

		tip.textContent = describe(event).filter(Boolean).join("\n");
		tip.hidden = tip.textContent === "";
		tip.style.left = "0";
		tip.style.left = `${Math.min(event.clientX + TIP_OFFSET,
			page.clientWidth - tip.offsetWidth - TIP_OFFSET)}px`;
		tip.style.top = `${Math.min(event.clientY + TIP_OFFSET,
			page.clientHeight - tip.offsetHeight)}px`;
	});
	target.addEventListener("mouseleave", () => { tip.hidden = true; });
}

/** A line under a chart that says what the keyboard has chosen in it. */
function readout() {
	const made = element("p", "readout");

	made.ariaLive = "polite";
	return made;
}

/**
 * @param {GlobalEventHandlers} target
 * @param {(across: number, down: number) => void} move Shift moves further.
 */
function onArrows(target, move) {
	/** @type {Record<string, [number, number]>} */
	const steps = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1],
		ArrowDown: [0, 1]};

	target.addEventListener("keydown", event => {
		if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey)
			return;
		event.preventDefault();
		for (let n = event.shiftKey ? 10 : 1; n > 0; n--)
			move(...steps[event.key]);
	});
}

/**
 * Lets the keyboard reach a chart, and says so to a screen reader.
 * @param {HTMLElement | SVGElement} chart
 * @param {string} name
 */
function makeFocusable(chart, name) {
	chart.tabIndex = 0;
	chart.setAttribute("role", "application");
	chart.setAttribute("aria-label", `${name}. The arrow keys read its values.`);
}
