add_library(mtpass STATIC
	access.c
	foreign.c
	function.c
	hooks/calls.c
	hooks/data.c
	hooks/exits.c
	hooks/hooks.c
	hooks/probes.c
	ir.c
	kinds.c
	pass.c
	pc.c
	pin.c
	position.c
	rule.c
	rules.c
	type_metadata.c
	type_pointers.c
	type_shapes.c
	types.c
)
target_include_directories(mtpass PUBLIC include PRIVATE .)
target_link_libraries(mtpass
	PUBLIC llvm
	PRIVATE mtformat mtnames PkgConfig::GLIB PkgConfig::ZSTD ${IBERTY_ARCHIVE})
