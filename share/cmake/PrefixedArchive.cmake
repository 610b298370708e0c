# add_prefixed_archive(TARGET PREFIX OBJECTS [ARCHIVE...])
# Makes a static library of one object, linked in advance from an object library
# and the project's archives that it uses. Only names with the prefix are left
# global, so the others cannot clash with those of a program that links it.
function(add_prefixed_archive target prefix objects)
	list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
	add_custom_command(OUTPUT ${target}.o
		COMMAND ${CMAKE_LINKER} -r -o ${target}.o
			$<TARGET_OBJECTS:${objects}> ${archives}
		COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=${prefix}*
			${target}.o
		DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> ${ARGN}
		COMMAND_EXPAND_LISTS VERBATIM)
	add_library(${target} STATIC ${target}.o)
	set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()
