# The driver finds its other parts in lib/mtcc, from its own place in bin.
set(private_dir "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/mtcc")
configure_file(files/ccache-marker "${private_dir}/ccache-marker" COPYONLY)
configure_file(files/exports.list "${private_dir}/exports.list" COPYONLY)
configure_file("${PROJECT_SOURCE_DIR}/runtime/include/mtcc.h"
	"${private_dir}/include/mtcc.h" COPYONLY)
file(CREATE_LINK ../libmtccrt.so "${private_dir}/libmtccrt.so" SYMBOLIC)

# mtcc, the part of it that needs LLVM, and the plug-in for opt each take what
# they use from this archive.
llvm_query(host_triple "${MTCC_CLANG}" -print-effective-triple)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(pass/plugin|main)[.]c$")
add_library(mtcc_parts STATIC ${sources})
target_compile_definitions(mtcc_parts PRIVATE MTCC_CLANG="${MTCC_CLANG}"
	MTCC_HOST_TRIPLE="${host_triple}" MTCC_LLVM_VERSION="${LLVM_VERSION}")
target_include_directories(mtcc_parts PUBLIC . "${PROJECT_SOURCE_DIR}/passlib/include")
target_include_directories(mtcc_parts SYSTEM PUBLIC "${LLVM_INCLUDEDIR}")
target_link_libraries(mtcc_parts PUBLIC
	PkgConfig::BSD PkgConfig::GLIB "${IBERTY_ARCHIVE}" ${CMAKE_DL_LIBS})

add_library(mtcc_pass MODULE pass/plugin.c)
target_link_libraries(mtcc_pass PRIVATE mtcc_parts mtpass llvm)
target_link_options(mtcc_pass PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(mtcc_pass PROPERTIES PREFIX "" OUTPUT_NAME pass
	LIBRARY_OUTPUT_DIRECTORY "${private_dir}" INSTALL_RPATH "${LLVM_LIBDIR}")

add_executable(mtcc main.c)
target_link_libraries(mtcc PRIVATE mtcc_parts)
add_dependencies(mtcc mtcc_pass)
add_custom_command(TARGET mtcc POST_BUILD
	COMMAND "${CMAKE_COMMAND}" -E create_symlink mtcc
		"$<TARGET_FILE_DIR:mtcc>/mtc++")
