#include "debuginfo/demangling.h"

#include <stdbool.h>
#include <string.h>

#include <glib.h>
#include <libiberty/demangle.h>

/* llvm::itaniumDemangle(), which LLVM-C lacks, and its std::string_view. */
struct view {
	size_t length;
	const char *text;
};

extern __attribute__((weak)) char *
llvm_demangle(struct view, bool parameters) __asm__(
    "_ZN4llvm15itaniumDemangleESt17basic_string_viewIcSt11char_traitsIcEEb");

/*
 * Libiberty comes first, so that names are spelt as c++filt spells them. It may
 * not know how clang mangles constraints, or std::enable_if in a template's
 * parameters, and LLVM's demangler is used for those.
 */
char *
demangle_symbol(const char *symbol)
{
	char *name = cplus_demangle(symbol, DMGL_PARAMS | DMGL_ANSI);

	if (name == NULL && llvm_demangle != NULL &&
	    g_str_has_prefix(symbol, "_Z"))
		name =
		    llvm_demangle((struct view){strlen(symbol), symbol}, true);
	return name;
}
