#include "native/frames.h"

#include "log.h"
#include "native/writer.h"

static void
note_ticks(struct section *code, const struct site *site)
{
	if (site->ticks_offset == PLAN_NONE)
		return;
	x86_op(code, LOAD | WIDE, RAX, at_offset(GROUP, site->ticks_offset));
	x86_arithmetic(code, CMP, WIDE, RAX, STATE(ticks));
	x86_op(code, (CMOV + IF_BELOW) | WIDE, RAX, STATE(ticks));
	x86_op(code, STORE | WIDE, RAX, STATE(ticks));
}

/* Gives out the id in RAX, whether or not its event is wanted. */
static void
use_id(struct writer *writer)
{
	store_id(writer);
	x86_unary(writer->code, INCREMENT, WIDE, in_register(RAX));
	x86_op(writer->code, STORE | WIDE, RAX, STATE(next_id));
}

/*
 * Stores an entry or an exit. `size` is that of the group which has its values,
 * or 0. Returns false if it is not wanted.
 */
static bool
store_frame_event(struct writer *writer, const struct image *image,
    const struct site *site, uint32_t size)
{
	struct mt_event model = frame_event(image, site, MT_RETURN);

	if ((writer->native->cache->wanted & MT_WANT(model.kind)) == 0)
		return false;
	if (site->has_data && size != 0) {
		keep_group(writer->code, image->id, size);
		model.flags |= MT_HAS_DATA;
	}
	x86_op(writer->code, STORE_VECTOR, ZEROS, FIELD(writer, address));
	if ((model.flags & MT_HAS_TIME) != 0)
		store_time(writer, STATE(ticks));
	store_description(writer, &model);
	return true;
}

void
compile_enter(struct native *native, const struct path *path)
{
	const struct image *image = path->route->image;
	const struct site *site = &image->function->sites[0];
	struct writer writer = {.native = native, .code = &native->hot};
	bool is_wanted;

	note_ticks(writer.code, site);
	if (native_wants_ids(native)) {
		/* Frames that made tail calls may have left just before. */
		find_id(&writer, id_of_phase(PHASE_OPENING));
		x86_arithmetic(writer.code, CMP, WIDE, RAX, STATE(next_id));
		x86_op(
		    writer.code, (CMOV + IF_BELOW) | WIDE, RAX, STATE(next_id));
		store_id(&writer);
	}
	is_wanted = store_frame_event(&writer, image, site, path->size);
	if (image->function->about.local_count != 0) {
		x86_op(writer.code, LOAD | WIDE, RAX,
		    at_offset(GROUP, LOG_NAMED_SIZE));
		x86_arithmetic(
		    writer.code, AND, WIDE, RAX, in_register(ADDRESS_MASK));
		x86_op(writer.code, STORE | WIDE, RAX,
		    at_offset(SLOTS, SLOT_FRAME * sizeof(uint64_t)));
		if (is_wanted)
			x86_op(writer.code, STORE | WIDE, RAX,
			    FIELD(&writer, address));
	}
	if (is_wanted) {
		x86_op(writer.code, STORE, CALLER, FIELD(&writer, caller));
		end_event(&writer);
	}
	move_out(&writer);
}

/*
 * If the last event is this frame's entry, takes it back and returns. Only the
 * events of this run of the code, from the state's `out` on, can be taken back.
 */
static void
drop_if_empty(struct section *code, const struct image *image, uint32_t size)
{
	struct mt_event entry =
	    frame_event(image, &image->function->sites[0], MT_RETURN);
	label is_first, is_other;

	x86_arithmetic(code, CMP, WIDE, OUT, STATE(out));
	is_first = x86_jump_ahead(code, IF_EQUAL);
	x86_compare_byte(code,
	    at_offset(OUT, (int)offsetof(struct mt_event, kind) - EVENT_SIZE),
	    entry.kind);
	is_other = x86_jump_ahead(code, IF_NOT_EQUAL);
	x86_with_constant(code, SUB, WIDE, in_register(OUT), EVENT_SIZE);
	x86_with_constant(code, ADD, WIDE, in_register(GROUP), size);
	x86_byte(code, RETURN);
	x86_land(code, is_first);
	x86_land(code, is_other);
}

static void
store_exit(struct writer *writer, const struct path *path, uint32_t size)
{
	if (native_wants_ids(writer->native))
		use_id(writer);
	if (writer->native->cache->drops_empty_frames)
		drop_if_empty(writer->code, path->route->image, size);
	if (store_frame_event(
		writer, path->route->image, path_site(path), size))
		end_event(writer);
	move_out(writer);
}

void
compile_return(struct native *native, const struct path *path)
{
	struct writer writer = {.native = native, .code = &native->hot};

	note_ticks(writer.code, path_site(path));
	if (native_wants_ids(native))
		find_id(&writer, id_of_phase(PHASE_CLOSING));
	store_exit(&writer, path, path->size);
}

void
compile_tail_call(struct native *native, const struct path *path)
{
	note_ticks(&native->hot, path_site(path));
}

void
compile_tail_return(struct native *native, struct section *code,
    const struct path *path, bool is_seen_late)
{
	struct writer writer = {.native = native, .code = code};
	const struct site *site = path_site(path);

	if (native->cache->is_tally && (site->flags & SITE_SILENT) == 0)
		x86_unary(code, INCREMENT, WIDE,
		    at_offset(
			DATA, output_counter(native, NULL, site->index, 1)));
	if (native_wants_ids(native) && is_seen_late)
		find_id(&writer, id_of_phase(PHASE_OPENING));
	else if (native_wants_ids(native))
		x86_op(code, LOAD | WIDE, RAX, STATE(next_id));
	store_exit(&writer, path, 0);
}

void
compile_external(
    struct native *native, struct section *code, const struct path *path)
{
	struct writer writer = {.native = native, .code = code};

	if (native_wants_ids(native)) {
		find_id(&writer,
		    id_of_phase(PHASE_CLOSING) -
			((uint64_t)path->size << ID_OFFSET_SHIFT));
		store_id(&writer);
	}
	x86_op(code, STORE_VECTOR, ZEROS, FIELD(&writer, address));
	store_description(&writer,
	    &(struct mt_event){.site = path_call(path)->index,
		.data = path->route->image->id,
		.kind = MT_EXTERNAL});
	end_event(&writer);
	move_out(&writer);
}
