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
	for (char *at = path->str + start; (at = strchr(at, ';')) != NULL;)
		*at = ':';
}

static void
print_frames(const GArray *frames)
{
	GString *out = output_stream_begin();
	g_autoptr(GString) path = g_string_new(NULL);
	g_autofree size_t *length_at_depth = g_new0(size_t, frames->len);

	for (size_t i = 1; i < frames->len; i++) {
		const struct flame_frame *frame =
		    &g_array_index(frames, struct flame_frame, i);

		g_string_truncate(path, length_at_depth[frame->depth - 1]);
		append_name(path, frame->name);
		length_at_depth[frame->depth] = path->len;
		if (frame->own_weight == 0)
			continue;
		text_append(out, path->str, path->len);
		text_literal(out, " ");
		text_decimal(out, frame->own_weight);
		text_literal(out, "\n");
		output_stream(out);
	}
	output_stream_end(out);
}

bool
export_folded(struct session *session, enum flame_unit unit,
    const struct cache_geometry geometry[CACHE_LEVELS])
{
	struct flame *flame = flame_new(session->program, unit, false);
	g_autoptr(GArray) frames = NULL;

	if (unit == FLAME_MISSES) {
		struct misses *misses =
		    misses_new(session->program, geometry, MISS_BY_CONTEXT);

		analysis_run(session, misses_analysis(misses));
		flame_add_misses(flame, misses);
		misses_free(misses);
	} else {
		analysis_run(session, flame_analysis(flame));
	}
	frames = flame_frames(flame, 0);
	print_frames(frames);
	flame_free(flame);
	return frames->len > 1;
}
