add_library(mtpass STATIC
	access.c
	foreign.c
	function.c
	ir.c
	kinds.c
	position.c
	rule.c
	rules.c
)
target_include_directories(mtpass PUBLIC include PRIVATE .)
target_link_libraries(mtpass
	PUBLIC llvm
	PRIVATE mtformat mtnames PkgConfig::GLIB PkgConfig::ZSTD ${IBERTY_ARCHIVE})
