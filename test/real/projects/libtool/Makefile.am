lib_LTLIBRARIES = libfill.la
libfill_la_SOURCES = library.c
libfill_la_LDFLAGS = -no-undefined -export-symbols-regex '^fill$$'
# Has libtool link as for C++, which it does with -nostdlib.
nodist_EXTRA_libfill_la_SOURCES = absent.cc

bin_PROGRAMS = client
client_SOURCES = client.c
client_LDADD = libfill.la
