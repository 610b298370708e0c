#include "report/page.h"

#include "base/output_file.h"
#include "base/text.h"

/* Defines a string that holds some files, one after another. */
#define EMBED(name, files)         \
	extern const char(name)[]; \
	__asm__(                   \
	    ".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection")
#define ASSET(file) ".incbin \"" REPORT_ASSETS "/" file "\"\n"

EMBED(page_html, ASSET("page.html"));
EMBED(page_style, ASSET("style.css"));
EMBED(page_script,
    ASSET("data.js") ASSET("format.js") ASSET("dom.js") ASSET("summary.js")
	ASSET("findings.js") ASSET("heat.js") ASSET("curve.js")
	    ASSET("hottest.js") ASSET("flame.js") ASSET("source.js")
		ASSET("main.js"));

void
page_print(const GString *data)
{
	g_autoptr(GString) page = g_string_new(page_html);
	g_autoptr(GString) inert = g_string_new(NULL);

	/* Nothing else can end a script element, or begin a comment in one. */
	for (const char *at = data->str; *at != '\0'; at++) {
		if (*at == '<')
			text_literal(inert, "\\u003c");
		else
			g_string_append_c(inert, *at);
	}
	g_string_replace(page, "@style@", page_style, 1);
	g_string_replace(page, "@script@", page_script, 1);
	/* Last, since the data may hold any of these words. */
	g_string_replace(page, "@data@", inert->str, 1);
	output_write(page);
}
