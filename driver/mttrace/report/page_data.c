#include "report/page_data.h"

#include "names/names.h"
#include "report/parts.h"

#define NAME_WIDTH 40

const char *
report_function(const char *name)
{
	g_autofree char *brief = function_shorten(name, NAME_WIDTH);

	return g_intern_string(brief != NULL ? brief : name);
}

static const struct {
	const char *key;
	report_part *append;
} parts[] = {
    {"facts", report_facts},
    {"warnings", report_warnings},
    {"levels", report_levels},
    {"heat", report_heat},
    {"curve", report_curve},
    {"lines", report_lines},
    {"fields", report_fields},
    {"flame", report_flame},
};

void
report_data(
    GString *out, const struct report_analyses *analyses, struct cards *cards)
{
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		g_string_append_printf(
		    out, "%s\n  \"%s\": ", i == 0 ? "{" : ",", parts[i].key);
		parts[i].append(out, analyses);
	}
	g_string_append(out, ",\n  \"sources\": ");
	report_sources(out, analyses, cards);
	g_string_append(out, ",\n  \"findings\": ");
	cards_json(out, cards);
	g_string_append(out, ",\n  \"omissions\": ");
	table_json(cards->omissions, SIZE_MAX, out);
	g_string_append(out, "\n}");
}
