/* Streams of accesses for simulators: lackey, din and bin.  */
#include "base/output_file.h"
#include "base/text.h"
#include "export/export.h"
#include "output/table_format.h"
#include "state/extent.h"

#define BIN_MAGIC "MTTBIN1\n"
#define LACKEY_DIGITS 8 /* Of an address, at least. */

struct bin_header {
	char magic[8];
	uint64_t records_offset, record_size, sites_size;
};

struct bin_record {
	uint64_t address, size;
	uint32_t site, pid, thread;
	uint8_t kind, flags, code, zero;
};

_Static_assert(sizeof(struct bin_header) == 32, "as the manual says");
_Static_assert(sizeof(struct bin_record) == 32, "as the manual says");

static struct table *
site_table(const struct mt_program *program)
{
	static const struct column columns[] = {
	    {"site", NULL, COLUMN_NUMBER},
	    {"kind", NULL, COLUMN_TEXT},
	    {"function", NULL, COLUMN_TEXT},
	    {"", NULL, COLUMN_PLACE},
	    {"column", NULL, COLUMN_NUMBER},
	    {"inlined_in", NULL, COLUMN_TEXT},
	    {"from", NULL, COLUMN_TEXT},
	    {"to", NULL, COLUMN_TEXT},
	};
	struct table *table = table_new(columns, G_N_ELEMENTS(columns));

	for (size_t i = 0; i < program->site_count; i++) {
		const struct mt_site *site = program->sites[i];
		const struct mt_position *at = site->position;

		table_number(table, i);
		table_text(table, i != 0 ? mt_kind_name(site->kind) : NULL);
		table_text(table, at->function);
		table_place(table, at);
		table_number(table, at->column);
		table_text(table,
		    at->inlined_at != NULL ? site->owner->position->function :
					     NULL);
		table_text(
		    table, site->edge != NULL ? site->edge->from->name : NULL);
		table_text(
		    table, site->edge != NULL ? site->edge->to->name : NULL);
	}
	return table;
}

static void
append_bin_start(GString *out, const struct mt_program *program)
{
	struct table *table = site_table(program);
	g_autoptr(GString) sites = g_string_new(NULL);
	struct bin_header header = {.record_size = sizeof(struct bin_record)};

	table_csv(table, sites);
	table_free(table);
	memcpy(header.magic, BIN_MAGIC, sizeof(header.magic));
	header.sites_size = sites->len;
	while (sites->len % sizeof(struct bin_record) != 0)
		g_string_append_c(sites, '\n');
	header.records_offset = sizeof(header) + sites->len;
	text_append(out, (const char *)&header, sizeof(header));
	text_append(out, sites->str, sites->len);
}

static inline void
append_record(GString *out, enum record_format format,
    const struct mt_batch *batch, const struct mt_event *event)
{
	bool is_store = event->kind == MT_STORE;

	if (format == RECORDS_LACKEY) {
		text_append(out, is_store ? " S " : " L ", 3);
		text_hex_digits(out, event->address, LACKEY_DIGITS);
		text_literal(out, ",");
		text_decimal(out, event->size);
		text_literal(out, "\n");
	} else if (format == RECORDS_DIN) {
		text_append(out, is_store ? "1 " : "0 ", 2);
		text_hex_digits(out, event->address, 1);
		text_literal(out, "\n");
	} else {
		struct bin_record record = {event->address, event->size,
		    event->site, batch->process->pid, batch->thread,
		    event->kind, event->flags, event->code, 0};

		text_append(out, (const char *)&record, sizeof(record));
	}
	output_stream(out);
}

static void
append_pieces(GString *out, enum record_format format,
    const struct mt_batch *batch, const struct mt_event *access, uint64_t split)
{
	struct mt_event piece = *access;

	for (uint64_t left = extent_bytes(access); left != 0;
	    left -= piece.size) {
		piece.size = MIN(left, split - (piece.address & (split - 1)));
		append_record(out, format, batch, &piece);
		piece.address += piece.size;
	}
}

bool
export_records(struct session *session, enum record_format format,
    unsigned kinds, uint64_t split)
{
	GString *out = output_stream_begin();
	struct span span;
	bool any = false;

	if (format == RECORDS_BIN)
		append_bin_start(out, session->program);
	session_start(session, kinds);
	while (session_next(session, &span)) {
		for (size_t i = 0; i < span.count; i++) {
			const struct mt_event *event = &span.events[i];

			if (!span.passes[event->site] ||
			    (kinds & MT_WANT(event->kind)) == 0)
				continue;
			if (split != 0 && is_access(event))
				append_pieces(
				    out, format, span.batch, event, split);
			else
				append_record(out, format, span.batch, event);
			any = true;
		}
	}
	output_stream_end(out);
	return any;
}
