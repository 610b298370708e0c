// Numbers and names, for people.
"use strict";

/** @type {(count: number) => string} */
const whole = new Intl.NumberFormat("en").format;

/** @type {(count: number) => string} */
const brief = new Intl.NumberFormat("en", {
	notation: "compact",
	maximumSignificantDigits: 3,
}).format;

/** @type {(share: number) => string} */
const twoDigitPercent = new Intl.NumberFormat("en", {
	style: "percent",
	maximumSignificantDigits: 2,
}).format;

/** @param {number} share */
function percent(share) {
	return share < 0.01 ? twoDigitPercent(share) : `${(100 * share).toFixed(1)}%`;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
	return Math.max(least, Math.min(most, value));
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
 * Drops the parameters of a C++ name, and then its outer scopes, until it fits.
 * @param {string} name
 * @param {number} share Of the page's width.
 */
function nameToFit(name, share) {
	const room = share * Math.min(window.innerWidth, 1440) / 7.5;
	const scopes = name.replace(/(?<!operator)\(.*/, "").split("::");

	while (scopes.length > 1 && scopes.join("::").length > room)
		scopes.shift();
	return name.length <= room ? name : scopes.join("::") || name;
}

/**
 * A function has the same colour wherever it appears: blue for a library's, and
 * warm for the user's.
 * @param {string} name
 */
function colourOf(name, isLibrary = false) {
	let hash = 0;

	for (const letter of name)
		hash = Math.imul(hash ^ letter.charCodeAt(0), 0x9e3779b1) >>> 0;
	if (isLibrary)
		return `hsl(${200 + (hash >>> 8) % 24} 60% ${76 + (hash >>> 20) % 8}%)`;
	return `hsl(${(hash >>> 8) % 62 - 14} 92% ${70 + (hash >>> 20) % 12}%)`;
}
