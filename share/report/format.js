// Numbers and names, for people.
"use strict";

/** @type {(count: number) => string} */
const whole = new Intl.NumberFormat("en").format;

/** @type {(count: number) => string} */
const brief = new Intl.NumberFormat("en", {
	notation: "compact",
	maximumSignificantDigits: 3,
}).format;

/** @param {number} share */
function percent(share) {
	return share > 0 && share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/** @param {number} bytes */
function byteSize(bytes) {
	const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
	const unit = power === 0 ? "B" : `${"KMGTPE"[power - 1]}iB`;

	return `${Number((bytes / 1024 ** power).toFixed(1))} ${unit}`;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
function counted(count, one, many) {
	return `${whole(count)} ${count === 1 ? one : many}`;
}

/** @param {string} path */
function baseName(path) {
	return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * A function has the same warm colour wherever it appears.
 * @param {string} name
 */
function colourOf(name) {
	let hash = 0;

	for (const letter of name)
		hash = Math.imul(hash ^ letter.charCodeAt(0), 0x9e3779b1) >>> 0;
	return `hsl(${(hash >>> 8) % 62 - 14} 92% ${70 + (hash >>> 20) % 12}%)`;
}
