// Fills each section of the page, or says why it is empty.
"use strict";

/**
 * @param {Facts} facts
 * @param {string} kind What --mt-trace must have for the section.
 */
function whyEmpty(facts, kind) {
	if (!facts.kinds.split(",").includes(kind))
		return `Not recorded: rebuild with --mt-trace=+${kind}.`;
	return facts.filters ? "Nothing passed the filters." : "Nothing to show.";
}

/** @param {Report} report */
function showReport(report) {
	/** @type {[string, unknown[], string, (report: Report) => Node[]][]} */
	const sections = [
		["heat", report.heat.rows, "mem", drawHeat],
		["curve", report.curve, "mem", drawCurve],
		["lines", report.lines, "mem", drawLines],
		["fields", report.fields, "mem", drawFields],
		["flame", report.flame.frames, "call", drawFlame],
		["source", report.sources, "branch", drawSource],
	];

	showSummary(report);
	byId("findings").append(...drawFindings(report));
	for (const [id, rows, kind, draw] of sections)
		byId(id).append(...rows.length > 0 ?
			draw(report) : [note(whyEmpty(report.facts[0], kind))]);
}

showReport(readReport());
