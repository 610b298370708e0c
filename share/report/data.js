// The shape of what `mttrace report` writes into the page.
"use strict";

/**
 * @typedef {object} Report
 * @property {Facts[]} facts One row.
 * @property {{text: string}[]} warnings
 * @property {Finding[]} findings Worst first.
 * @property {{text: string, command: ?string}[]} omissions What was not looked for.
 * @property {Level[]} levels
 * @property {Heat} heat
 * @property {{bytes: number, ratio: number}[]} curve
 * @property {HotLine[]} lines
 * @property {(Place & {field: string, misses: number})[]} fields
 * @property {{unit: string, frames: Frame[]}} flame
 * @property {Listing[]} sources
 */

/**
 * @typedef {object} Facts
 * @property {string} command
 * @property {string} kinds
 * @property {string} filters
 * @property {number} processes
 * @property {number} threads
 * @property {number} loads
 * @property {number} stores
 * @property {number} branches
 * @property {number} calls
 * @property {number} allocs
 * @property {number} footprint
 * @property {number} bytes
 * @property {number} first_touches Of cache lines.
 * @property {number} line_period The curve, footprint and first touches follow one line in this many.
 * @property {number} period The heat map and flame graph have one access in this many.
 */

/** @typedef {{path: string, line: number}} Place */

/**
 * @typedef {object} Finding
 * @property {string} topic
 * @property {"error" | "advice" | "fact"} severity
 * @property {string} title
 * @property {?string} detail As the command prints it.
 * @property {(Place & {label: string})[]} places
 * @property {?string} command
 * @property {number} share Of the run that was examined.
 */

/**
 * @typedef {object} Level
 * @property {string} name
 * @property {number} size
 * @property {number} reads
 * @property {number} writes
 * @property {number} read_misses
 * @property {number} write_misses
 */

/**
 * @typedef {object} Heat
 * @property {number} pid
 * @property {number} touches
 * @property {number} row_bytes
 * @property {StripPart[]} strip
 * @property {{name: string}[]} objects
 * @property {HeatRow[]} rows In order of address.
 */

/**
 * @typedef {object} StripPart
 * @property {number} columns
 * @property {string} name Of a function, or empty.
 * @property {number} share Of the accesses, made while it was on the stack.
 */

/**
 * @typedef {object} HeatRow
 * @property {string} address
 * @property {string} kind That of its busiest object.
 * @property {number[]} touches By column.
 * @property {number[]} objects By column: an object's number, from 1, which is
 *     negated if the cell has others too.
 */

/**
 * @typedef {object} HotLine
 * @property {string} function
 * @property {string} path
 * @property {number} line
 * @property {string} text
 * @property {number} accesses
 * @property {number} misses
 */

/**
 * @typedef {object} Frame Each comes before those that it calls.
 * @property {string} name
 * @property {number} depth
 * @property {number} weight With all that it calls.
 * @property {boolean} library
 * @property {string} path Where its function is busiest.
 * @property {number} line
 */

/**
 * @typedef {object} Listing
 * @property {string} path
 * @property {boolean} found
 * @property {boolean} changed Since it was compiled.
 * @property {number} length In lines.
 * @property {Record<number, string>} text By line, for those that the page has.
 * @property {SourceLine[]} lines Those with counts.
 */

/**
 * @typedef {object} SourceLine
 * @property {number} line
 * @property {number} runs
 * @property {number} loads
 * @property {number} stores
 * @property {number} misses
 */

/** @param {Level} level */
function accessesOf(level) {
	return level.reads + level.writes;
}

/** @param {Level} level */
function missesOf(level) {
	return level.read_misses + level.write_misses;
}

/** @returns {Report} */
function readReport() {
	return JSON.parse(byId("data").textContent ?? "");
}
