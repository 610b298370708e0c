// The page's header: what ran, and the totals.
"use strict";

/**
 * @param {string} title
 * @param {string} value
 * @param {string} tip
 */
function figure(title, value, tip, remark = "") {
	const made = element("div", "", [element("dt", "", [title]),
		element("dd", "", [value, element("small", "", [remark])])]);

	made.title = tip;
	return made;
}

/**
 * Outer levels see few accesses, so their ratios would mislead. No cache can
 * avoid the miss of a line's first touch.
 * @param {Level[]} levels
 * @param {number} firstTouches
 * @param {boolean} isEstimate
 */
function missFigures([first, ...outer], firstTouches, isEstimate) {
	return [
		figure(`${first.name} miss rate`, percent(missesOf(first) / accessesOf(first)),
			`${whole(missesOf(first))} misses in a cache of ${byteSize(first.size)}`),
		...outer.map(level => {
			const misses = missesOf(level);
			const share = firstTouches >= misses ? "all" : percent(firstTouches / misses);

			return figure(`${level.name} misses`, brief(misses),
				`${whole(misses)} misses in a cache of ${byteSize(level.size)}`,
				misses > 0 ? `${isEstimate ? "about " : ""}${share} first touches` : "");
		}),
	];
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
		byId("summary").append(figure(facts.line_period > 1 ? "footprint, about" : "footprint",
			byteSize(facts.footprint), "The size of all the cache lines that were touched"));
	if (accessesOf(levels[0]) > 0)
		byId("summary").append(...missFigures(levels, facts.first_touches,
			facts.line_period > 1));
}
