#!/usr/bin/env bats
# mttrace debug --dap. test/real/debug.bats drives it with an independent client.

load ../lib/debug

setup_file() { make_program scenes scenes.c; }

message() { printf 'Content-Length: %d\r\n\r\n%s' "${#1}" "$1"; }

# request COMMAND [ARGUMENTS]
request() {
	message "{\"seq\":$((++sequence)),\"type\":\"request\",\"command\":\"$1\",\"arguments\":${2:-null}}"
}

# serve: gives it the file `requests`, and leaves a list of its messages.
serve() {
	launch mttrace debug --dap <requests >replies
	sed 's/Content-Length: [0-9]*\r$//' replies | jq -s . >messages
}

# expect_replies NAME FILTER EXPECTED: of the bodies of responses or events.
expect_replies() {
	same "$1" "$(jq -c "map(select(.command == \"$1\" or .event == \"$1\").body | $2)" messages)" "$3"
}

@test "an editor can record a program, stop, look, and go back from the end" {
	{
		request initialize
		request setBreakpoints "{\"source\":{\"path\":\"/elsewhere/scenes.c\"},
			\"breakpoints\":[{\"line\":$(line shelve),\"condition\":\"order.price > 1\"},{\"line\":9999}]}"
		request launch "{\"program\":\"$BATS_FILE_TMPDIR/scenes\",\"args\":[\"bill\"]}"
		request configurationDone
		request threads
		request stackTrace '{"threadId":2}'
		request scopes '{"frameId":1}'
		request variables '{"variablesReference":1}'
		request variables '{"variablesReference":2}'
		request evaluate '{"expression":"order.price * 2","frameId":1}'
		request stepBack '{"threadId":2}'
		request evaluate '{"expression":"order.price"}'
		request continue
		request continue
		request reverseContinue
		request evaluate '{"expression":"why/1 order.price","context":"repl"}'
		request disconnect
	} >requests
	serve
	same failures "$(jq -c 'map(select(.success == false))' messages)" '[]'
	expect_replies breakpoint .breakpoint.verified '[true,false]'
	expect_replies stopped .reason '["breakpoint","step","breakpoint","end","breakpoint"]'
	expect_replies output 'select(.category == "stdout").output' '["511\n"]'
	expect_replies threads '.threads[].id' '[1,2]'
	expect_replies stackTrace '.stackFrames[] | .name, .line' "[\"stock\",$(line shelve)]"
	expect_replies variables '.variables[-1] | .name, .value' \
		'["order","{quantity = 3, price = 170}","price","170"]'
	expect_replies evaluate '.result[:25]' '["340","0","order.price = 170, stored"]'
}

@test "a crash is an exception, and a data breakpoint leads back from it" {
	record scenes crash
	{
		request initialize
		request launch '{"trace":"run.mtt"}'
		request configurationDone
		request exceptionInfo
		request dataBreakpointInfo '{"name":"*slot"}'
		# shellcheck disable=SC2016
		request setDataBreakpoints '{"breakpoints":[{"dataId":"$1"}]}'
		request reverseContinue
		request stackTrace '{"threadId":1,"levels":1}'
	} >requests
	serve
	expect_replies stopped .reason '["exception","data breakpoint"]'
	expect_replies exceptionInfo .exceptionId '["SIGSEGV"]'
	expect_replies stackTrace '.stackFrames[].line' "[$(line spoil)]"
}

@test "a malformed request gets an error, and the next one is served" {
	record scenes spin 3
	{
		message '{"seq":'
		message '[1]'
		printf 'Content-Length: many\r\n\r\n'
		request next
		request dance
		request launch '{"trace":"missing.mtt"}'
		request launch '{"trace":"requests"}'
		request launch '{"program":"./missing"}'
		request launch '{"trace":"run.mtt","stopOnEntry":true}'
		request configurationDone
		request variables '{"variablesReference":99}'
		request scopes '{"frameId":-1}'
		request evaluate '{"expression":"1 +"}'
		request evaluate '{"expression":"argc"}'
	} >requests
	serve
	same outcomes "$(jq -j '.[] | select(.type == "response") |
		if .success then "+" elif .message != "" then "-" else "?" end' messages)" '--------++---+'
	expect_replies stopped .reason '["entry"]'
	expect_replies evaluate .result '[null,"3"]'
}
