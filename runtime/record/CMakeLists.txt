# Each library is one object, linked in advance with the codecs, in which only
# the names in exports.txt are left global.
function(add_recorder_objects name)
	add_library(${name} OBJECT ${ARGN})
	target_link_libraries(${name} PRIVATE mtformat)
	target_include_directories(${name} PRIVATE
		${LZ4_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIRS})
	target_compile_options(${name} PRIVATE -O2 -fvisibility=hidden
		-fno-stack-protector -fno-sanitize=all -fno-lto
		-fno-profile-instr-generate -U_FORTIFY_SOURCE)
	target_compile_definitions(${name} PRIVATE NDEBUG)
endfunction()

function(prelink output)
	set(objects)
	foreach(part IN LISTS ARGN)
		list(APPEND objects $<TARGET_OBJECTS:${part}>)
	endforeach()
	add_custom_command(OUTPUT ${output}
		COMMAND ${CMAKE_LINKER} -r -o ${output} ${objects}
			${LZ4_ARCHIVE}
		COMMAND ${CMAKE_OBJCOPY} --wildcard
			--keep-global-symbols=${CMAKE_CURRENT_SOURCE_DIR}/exports.txt
			${output}
		DEPENDS ${ARGN} ${objects} exports.txt
		COMMAND_EXPAND_LISTS VERBATIM)
	add_custom_target(${output}.made DEPENDS ${output})
endfunction()

function(add_recorder name type file object)
	add_library(${name} ${type} ${object})
	add_dependencies(${name} ${object}.made)
	set_target_properties(${name} PROPERTIES
		OUTPUT_NAME ${file} LINKER_LANGUAGE C)
endfunction()

# The program's vector registers may be live when it calls these.
add_recorder_objects(record_core
	assistant.c buffer.c catalog.c control.c counters.c cpu.c entry.S
	fatal.c handler.c jobs.c mapping.c output.c place.c process.c quota.c
	restart.c settings.c sharing.c stream.c support.c sys.c text.c
	thread.c)
target_compile_options(record_core PRIVATE
	$<$<COMPILE_LANGUAGE:C>:-mgeneral-regs-only -fno-builtin>)

add_recorder_objects(record_vector codec.c measure.c patches.c prefix.c)
set_source_files_properties(patches.c prefix.c PROPERTIES
	COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mpopcnt")
add_recorder_objects(record_libc
	clone.c disposition.c hooks.c hooks_calls.c hooks_exits.c host_libc.c)
add_recorder_objects(record_bare host_bare.c)

prelink(mtccrt.o record_core record_vector record_libc)
prelink(mtccrt-bare.o record_core record_vector record_bare)

add_recorder(mtccrt SHARED mtccrt mtccrt.o)
target_link_options(mtccrt PRIVATE -fno-sanitize=all
	LINKER:-z,nodelete,-z,now,-z,defs,-z,noseparate-code,--gc-sections)
add_recorder(mtccrt_static STATIC mtccrt mtccrt.o)
add_recorder(mtccrt_bare STATIC mtccrt-bare mtccrt-bare.o)
