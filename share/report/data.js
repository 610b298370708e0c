// The shape of what `mttrace report` writes into the page.
"use strict";

/**
 * @typedef {object} Report
 * @property {Facts[]} facts One row.
 * @property {{text: string}[]} warnings
 * @property {Level[]} levels
 * @property {Heat} heat
 * @property {{bytes: number, ratio: number}[]} curve
 * @property {HotLine[]} lines
 * @property {{field: string, misses: number}[]} fields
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
 * @property {string[]} functions The busiest of each column.
 * @property {HeatRow[]} rows In order of address.
 */

/**
 * @typedef {object} HeatRow
 * @property {string} address
 * @property {string} kind Of `object`.
 * @property {string} object The busiest.
 * @property {number[]} touches By column.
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
 */

/**
 * @typedef {object} Listing
 * @property {string} path
 * @property {boolean} found
 * @property {boolean} changed Since the run.
 * @property {SourceLine[]} lines
 */

/**
 * @typedef {object} SourceLine
 * @property {number} line
 * @property {string} text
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
