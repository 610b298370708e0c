#ifndef PASSLIB_DEMANGLING_H
#define PASSLIB_DEMANGLING_H

/* Returns NULL if the symbol is not mangled. The caller frees it with free().
 */
char *demangle_symbol(const char *symbol);

#endif
