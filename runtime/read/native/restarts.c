#include "native/restarts.h"

#include "log.h"

#define RESTART(member) at_offset(GROUP, offsetof(struct log_restart, member))

static_assert(offsetof(struct log_restart, group) ==
	offsetof(struct log_restart, function) + sizeof(uint32_t),
    "one comparison tests both");

/* Passes over RCX bytes, if the frame's token has not changed. */
static label
make_skip(struct native *native, label refuse)
{
	struct section *code = &native->warm;
	label start = code->at, has_no_token;

	x86_compare_byte(code, RESTART(tag), TAG_RESTART);
	x86_jump(code, IF_NOT_EQUAL, refuse);
	x86_op(code, LOAD | WIDE, RAX, RESTART(token));
	x86_with_constant(code, CMP, WIDE, RESTART(old_token), 0);
	has_no_token = x86_jump_ahead(code, IF_EQUAL);
	x86_arithmetic(code, CMP, WIDE, RAX, RESTART(old_token));
	x86_jump(code, IF_NOT_EQUAL, refuse);
	x86_land(code, has_no_token);
	x86_shift(code, SHR, RAX, TOKEN_DEPTH_BITS);
	x86_arithmetic(code, CMP, WIDE, RAX, STATE(epoch));
	x86_jump(code, IF_NOT_EQUAL, refuse);
	x86_op(code, LOAD | WIDE, RAX, RESTART(ticks));
	x86_jump(code, ALWAYS, native->routines.skip_timed);
	return start;
}

void
restarts_prepare(struct native *native)
{
	struct section *code = &native->warm;
	label refuse = native->routines.refuse;
	label skip = make_skip(native, refuse);

	native->routines.skip_restart = code->at;
	x86_arithmetic(code, CMP, WIDE, RDX, RESTART(function));
	x86_jump(code, IF_EQUAL, skip);
	x86_jump(code, ALWAYS, refuse);
	native->routines.skip_entry_restart = code->at;
	x86_set(code, RCX, sizeof(struct log_restart));
	x86_with_constant(code, CMP, NARROW, RESTART(group), 0);
	x86_jump(code, IF_EQUAL, skip);
	x86_jump(code, ALWAYS, refuse);
}

void
restart_compile(struct native *native, struct section *code,
    const struct route *route, label then)
{
	size_t size = sizeof(struct log_restart) + route->live_size;

	if (size > UNCHECKED_BYTES)
		return;
	x86_set(
	    code, RDX, route->image->id | (uint64_t)route_number(route) << 32);
	x86_set(code, RCX, size);
	x86_call(code, native->routines.skip_restart);
	x86_jump(code, IF_CARRY, then);
}

void
restart_compile_entry(struct native *native, struct section *code, label then)
{
	x86_call(code, native->routines.skip_entry_restart);
	x86_jump(code, IF_CARRY, then);
}
