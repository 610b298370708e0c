// What the analyses found, worst first, each with links to its source.
"use strict";

/**
 * @param {Place & {label: string}} place
 * @param {Listing[]} sources
 */
function placeItem(place, sources) {
	const listing = sources.find(source => source.path === place.path);

	return element("li", "", [
		element("span", "label", [place.label]),
		sourceLink(place, sources),
		element("code", "", [listing?.text[place.line]?.trim() ?? ""]),
	]);
}

/**
 * @param {Finding} finding
 * @param {Listing[]} sources
 */
function findingCard({topic, severity, title, detail, places, command, share}, sources) {
	const card = element("article", `finding ${severity}`,
		[element("h3", "", [element("span", "topic", [topic]), " ", title,
			element("span", "label", [share < 1 ? ` (in ${percent(share)} of the run)` : ""])])]);

	if (places.length > 0)
		card.append(element("ul", "", places.map(at => placeItem(at, sources))));
	if (detail)
		card.append(element("details", "", [
			element("summary", "", ["Details"]), element("pre", "", [detail])]));
	if (command)
		card.append(element("p", "note", ["More: ", element("code", "", [command])]));
	return card;
}

/** @param {Report} report */
function drawFindings({findings, omissions, sources}) {
	const cards = findings.map(finding => findingCard(finding, sources));

	return [
		cards.length > 0 ? element("div", "cards", cards) : note("Nothing was found."),
		...omissions.map(({text, command}) => element("p", "note omission",
			command ? [text, " ", element("code", "", [command])] : [text])),
	];
}
