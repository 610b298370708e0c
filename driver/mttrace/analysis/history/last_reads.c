#include "analysis/history/last_reads.h"

#include "names/names.h"

#define MAX_READS 8

static bool
is_at(const struct mt_position *at, const char *file, unsigned line)
{
	return at->line == line && file_matches(file, at->directory, at->file);
}

static bool
is_inlined_at(const struct mt_position *at, const char *file, unsigned line)
{
	while ((at = at->inlined_at) != NULL)
		if (is_at(at, file, line))
			return true;
	return false;
}

static bool *
load_sites(const struct mt_program *program, const char *file, unsigned line,
    bool (*matches)(const struct mt_position *, const char *, unsigned))
{
	g_autofree bool *chosen = g_new0(bool, program->site_count);
	bool any = false;

	for (size_t i = 1; i < program->site_count; i++) {
		const struct mt_site *site = program->sites[i];

		chosen[i] = site->kind == MT_LOAD &&
		    matches(site->position, file, line);
		any |= chosen[i];
	}
	return any ? g_steal_pointer(&chosen) : NULL;
}

bool *
line_load_sites(
    const struct mt_program *program, const char *file, unsigned line)
{
	bool *sites = load_sites(program, file, line, is_at);

	return sites != NULL ? sites :
			       load_sites(program, file, line, is_inlined_at);
}

/* Unrolling copies a load, so it is the column that tells a repeat. */
static bool
starts_visit(const GArray *reads, const struct cursor *cursor)
{
	const struct mt_batch *batch = cursor->span.batch;
	const struct mt_site *site = cursor_site(cursor);

	for (size_t i = 0; i < reads->len; i++) {
		const struct snapshot *read =
		    &g_array_index(reads, struct snapshot, i);
		const struct mt_site *earlier = snapshot_site(read);

		if (read->process != batch->process ||
		    read->stream != batch->stream ||
		    earlier->position->column == site->position->column)
			return true;
	}
	return false;
}

static void
add_read(GArray *reads, struct cursor *cursor)
{
	if (starts_visit(reads, cursor))
		g_array_set_size(reads, 0);
	if (reads->len == MAX_READS)
		g_array_remove_index(reads, 0);
	g_array_set_size(reads, reads->len + 1);
	cursor_snapshot(
	    cursor, &g_array_index(reads, struct snapshot, reads->len - 1));
}

static bool
gives_address(const GArray *reads, size_t n)
{
	const struct snapshot *all = (const void *)reads->data;

	for (size_t i = n + 1; i < reads->len; i++)
		if (snapshot_site(&all[i])->address_from == all[n].event.site)
			return true;
	return false;
}

GArray *
last_reads(struct cursor *cursor, const bool *sites, const struct snapshot *end)
{
	GArray *reads = g_array_new(false, false, sizeof(struct snapshot));

	cursor_rewind(cursor);
	while (
	    end != NULL ? cursor_approach(cursor, end) : cursor_next(cursor)) {
		const struct mt_event *event = cursor->event;

		if (event->kind == MT_LOAD && sites[event->site] &&
		    !(event->flags & MT_FAULTED) &&
		    (end != NULL || cursor->span.selected))
			add_read(reads, cursor);
	}
	for (size_t i = 0; i < reads->len;) {
		if (gives_address(reads, i))
			g_array_remove_index(reads, i);
		else
			i++;
	}
	return reads;
}
