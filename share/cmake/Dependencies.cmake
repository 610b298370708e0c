# The libraries that mtcc uses, as imported targets.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(BSD REQUIRED IMPORTED_TARGET libbsd-overlay)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# libiberty has the demangler.
find_library(IBERTY_ARCHIVE NAMES libiberty_pic.a libiberty.a REQUIRED)

add_library(llvm INTERFACE IMPORTED)
separate_arguments(llvm_libs UNIX_COMMAND "${LLVM_LIBS}")
target_include_directories(llvm INTERFACE "${LLVM_INCLUDEDIR}")
target_link_directories(llvm INTERFACE "${LLVM_LIBDIR}")
target_link_libraries(llvm INTERFACE ${llvm_libs})
