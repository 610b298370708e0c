file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(mtpass STATIC ${sources})
target_include_directories(mtpass PUBLIC include PRIVATE .)
target_link_libraries(mtpass
	PUBLIC llvm
	PRIVATE mtformat mtlibc mtnames PkgConfig::GLIB PkgConfig::ZSTD ${IBERTY_ARCHIVE})
