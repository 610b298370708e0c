/* Sets up a cursor so that it drops what the pass does not need. */
#include "analysis/pass.h"

static bool
needs_empty_frames(const struct pass *pass)
{
	for (size_t n = 0; n < pass->count; n++)
		if (pass->members[n].analysis->events & MT_WANT_STACK)
			return true;
	return false;
}

struct reader *
reader_new(const struct pass *pass)
{
	struct reader *reader = g_new0(struct reader, 1);

	reader->cursor = session_cursor(pass->session);
	mt_drop_empty_frames(reader->cursor, !needs_empty_frames(pass));
	mt_filter_lines(reader->cursor, pass->line_filter);
	for (int n = 0; pass->dropper != NULL && n < 2; n++)
		reader->repeats[n] =
		    g_new0(uint64_t, site_capacity(pass->session->program));
	return reader;
}

void
reader_seek(struct reader *reader, const struct pass *pass,
    const struct interval *interval)
{
	if (pass->dropper != NULL)
		mt_drop_repeats(reader->cursor, pass->dropper->repeat_shift,
		    pass->dropper->repeat_mask,
		    reader->repeats[interval->is_selected]);
	mt_seek(
	    reader->cursor, interval->wanted, &interval->from, &interval->to);
}

void
reader_end(struct reader *reader, const struct pass *pass)
{
	const struct session *session = pass->session;

	mt_close(reader->cursor);
	for (size_t site = 0;
	    pass->dropper != NULL && site < session->program->site_count;
	    site++)
		if (reader->repeats[true][site] != 0 &&
		    session->site_passes[site])
			pass->dropper->methods->add_repeats(
			    pass->dropper, site, reader->repeats[true][site]);
	g_free(reader->repeats[false]);
	g_free(reader->repeats[true]);
	g_free(reader);
}
