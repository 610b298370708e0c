// The page's header: what ran, and the totals.
"use strict";

/**
 * @param {string} title
 * @param {string} value
 * @param {string} detail
 */
function figure(title, value, detail) {
	const made = element("div", "",
		[element("dt", "", [title]), element("dd", "", [value])]);

	made.title = detail;
	return made;
}

/** @param {Level} level */
function missFigure(level) {
	const accesses = accessesOf(level), misses = missesOf(level);

	return figure(`${level.name} miss rate`, percent(misses / accesses),
		`${whole(misses)} of the ${whole(accesses)} accesses that reach ` +
		`this cache of ${byteSize(level.size)}`);
}

/** @param {Report} report */
function showSummary({facts: [facts], warnings, levels}) {
	/** @type {[string, number][]} */
	const counts = [["loads", facts.loads], ["stores", facts.stores],
		["branches", facts.branches], ["calls", facts.calls],
		["allocations", facts.allocs]];

	document.title = `${facts.command} – mttrace report`;
	byId("command").textContent = byId("command").title = facts.command;
	byId("facts").textContent = [
		counted(facts.processes, "process", "processes"),
		counted(facts.threads, "thread", "threads"),
		`${byteSize(facts.bytes)} of trace`,
		facts.kinds && `recorded ${facts.kinds.replaceAll(",", ", ")}`,
		facts.filters && `only ${facts.filters}`,
	].filter(Boolean).join(" · ");
	byId("warnings").append(...warnings.map(row => element("li", "", [row.text])));
	byId("summary").append(...counts.filter(([, count]) => count > 0)
		.map(([title, count]) => figure(title, brief(count), whole(count))));
	if (facts.footprint > 0)
		byId("summary").append(figure("footprint", byteSize(facts.footprint),
			"The size of all the cache lines that were touched"));
	byId("summary").append(
		...levels.filter(level => accessesOf(level) > 0).map(missFigure));
}
