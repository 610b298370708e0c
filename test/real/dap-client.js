// usage: node dap-client.js PROGRAM SOURCE LINE
// Drives `mttrace debug --dap` with VS Code's test client. PROGRAM is the cJSON
// workload, and LINE is where it adds a record to its list.
"use strict";

const assert = require("assert");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const [program, path, lineText] = process.argv.slice(2);
const line = Number(lineText);
const threadId = 1;
const client = new DebugClient("sh", "adapter", "mttrace");

// Sends a request that moves, and returns the innermost frame where it stops.
async function move(request, reason) {
	const [stop] = await Promise.all([client.waitForEvent("stopped"), request()]);
	assert.strictEqual(stop.body.reason, reason);
	return (await client.stackTraceRequest({ threadId })).body.stackFrames[0];
}

async function evaluate(frame, expression) {
	return (await client.evaluateRequest({ frameId: frame.id, expression })).body.result;
}

async function child(parent, name) {
	const reply = await client.variablesRequest({ variablesReference: parent.variablesReference });
	return reply.body.variables.find((variable) => variable.name === name);
}

async function start() {
	const ready = client.waitForEvent("initialized");
	assert((await client.initializeRequest()).body.supportsStepBack);
	await client.launchRequest({ program, args: ["1"] });
	await ready;
	const reply = await client.setBreakpointsRequest({
		source: { path },
		breakpoints: [{ line, condition: "n == 1234" }],
	});
	assert(reply.body.breakpoints[0].verified);
	return move(() => client.configurationDoneRequest(), "breakpoint");
}

async function look(frame) {
	assert.deepStrictEqual([frame.name, frame.line], ["make_document", line]);
	const [locals] = (await client.scopesRequest({ frameId: frame.id })).body.scopes;
	assert.strictEqual((await child(locals, "scores")).value, "{2, 2, 12}");
	const name = await child(await child(await child(locals, "record"), "child"), "valuestring");
	assert.match(name.value, /"record \\"1234\\""$/);
	assert.strictEqual(await evaluate(frame, name.evaluateName + "[0]"), "114 'r'");
	await assert.rejects(evaluate(frame, "n +"), /syntax error/);
	await assert.rejects(client.customRequest("dance"), /does not know/);
}

async function travel() {
	let frame = await move(() => client.stepInRequest({ threadId }), "step");
	assert.strictEqual(frame.name, "cJSON_AddItemToArray");
	await move(() => client.stepOutRequest({ threadId }), "step");
	frame = await move(() => client.continueRequest({ threadId }), "end");
	assert.strictEqual(await evaluate(frame, "same"), "1");
	frame = await move(() => client.reverseContinueRequest({ threadId }), "breakpoint");
	assert.strictEqual(await evaluate(frame, "record->child->next->valuedouble"), "154.25");

	const data = await client.dataBreakpointInfoRequest({ frameId: frame.id, name: "record->child" });
	await client.setDataBreakpointsRequest({ breakpoints: [{ dataId: data.body.dataId }] });
	frame = await move(() => client.reverseContinueRequest({ threadId }), "data breakpoint");
	assert.strictEqual(frame.name, "add_item_to_array");
	const earlier = await move(() => client.stepBackRequest({ threadId }), "step");
	assert(earlier.name === frame.name && earlier.line <= frame.line);
}

// The client runs its adapter with a single argument, which here is a script.
async function main() {
	require("fs").writeFileSync("adapter", "exec mttrace debug --dap\n");
	client.defaultTimeout = 120000;
	await client.start();
	await look(await start());
	await travel();
	await client.stop();
}

main().catch((error) => {
	console.error(error);
	process.exit(1);
});
