/* Folded stacks, for flame graphs: "main;parse;next 120". */
#include "base/output_file.h"
#include "base/text.h"
#include "export/export.h"

/* The format has no escapes, so a semicolon in a name becomes a colon. */
static void
append_name(GString *path, const char *name)
{
	size_t start;

	if (path->len != 0)
		text_literal(path, ";");
	start = path->len;
	text_plain(path, name);
	g_strdelimit(path->str + start, ";", ':');
}

/* Leaves each frame with only its own weight. */
static void
subtract_callees(GArray *frames)
{
	g_autoptr(GPtrArray) path = g_ptr_array_new();

	for (size_t i = 0; i < frames->len; i++) {
		struct flame_frame *frame =
		    &g_array_index(frames, struct flame_frame, i);

		g_ptr_array_set_size(path, (int)frame->depth);
		if (frame->depth != 0)
			((struct flame_frame *)path->pdata[frame->depth - 1])
			    ->weight -= frame->weight;
		g_ptr_array_add(path, frame);
	}
}

static void
print_frames(const GArray *frames)
{
	GString *out = output_stream_begin();
	g_autoptr(GString) path = g_string_new(NULL);
	g_autofree size_t *lengths =
	    g_new0(size_t, frames->len); /* By depth. */

	for (size_t i = 1; i < frames->len; i++) {
		const struct flame_frame *frame =
		    &g_array_index(frames, struct flame_frame, i);

		append_name(g_string_truncate(path, lengths[frame->depth - 1]),
		    frame->name);
		lengths[frame->depth] = path->len;
		if (frame->weight != 0)
			g_string_append_printf(out, "%s %ju\n", path->str,
			    (uintmax_t)frame->weight);
		output_stream(out);
	}
	output_stream_end(out);
}

bool
export_folded(struct session *session, enum flame_unit unit)
{
	struct flame *flame = flame_new(session->program);
	g_autoptr(GArray) frames = NULL;

	flame_weigh(flame, unit);
	analysis_run(session, flame_analysis(flame));
	frames = flame_frames(flame, 0);
	subtract_callees(frames);
	print_frames(frames);
	flame_free(flame);
	return frames->len > 1;
}
