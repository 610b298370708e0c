# Each library is one object, linked in advance with the packer, in which only
# the names in exports.txt are left global.
function(add_recorder_objects name)
	add_library(${name} OBJECT ${ARGN})
	target_link_libraries(${name} PRIVATE mtformat)
	target_include_directories(${name} PRIVATE . ../codec
		${XXHASH_INCLUDE_DIRS})
	target_compile_options(${name} PRIVATE -O2 -fvisibility=hidden
		-fno-stack-protector -fno-sanitize=all -fno-lto
		-fno-profile-instr-generate -fno-builtin-wcslen -U_FORTIFY_SOURCE)
	if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
		# Otherwise atomics would call libgcc, which asks libc what to use.
		target_compile_options(${name} PRIVATE -mno-outline-atomics)
	endif()
	target_compile_definitions(${name} PRIVATE NDEBUG)
endfunction()

function(prelink output)
	set(objects)
	foreach(part IN LISTS ARGN)
		list(APPEND objects $<TARGET_OBJECTS:${part}>)
	endforeach()
	if(record_malloc IN_LIST ARGN)
		set(allocators -Gmalloc -Gcalloc -Grealloc -Gfree -Gmemalign
			-Gposix_memalign -Galigned_alloc)
	endif()
	add_custom_command(OUTPUT ${output}
		COMMAND ${CMAKE_LINKER} -r -o ${output} ${objects}
		COMMAND ${CMAKE_OBJCOPY} --wildcard ${allocators}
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
file(GLOB core CONFIGURE_DEPENDS arch/${CMAKE_SYSTEM_PROCESSOR}*.[cS]
	base/*.c state/*.c file/*.c helper/*.c compress/*.c log/*.c heap/*.c process/*.c entry/*.c)
list(FILTER core EXCLUDE REGEX "entry/(strings|ranges).c")
add_recorder_objects(record_core ${core})
target_compile_options(record_core PRIVATE
	$<$<COMPILE_LANGUAGE:C>:-mgeneral-regs-only -fno-builtin>)

file(GLOB packer ../codec/pack*.c)
add_recorder_objects(record_vector entry/strings.c entry/ranges.c ${packer})

file(GLOB with_libc CONFIGURE_DEPENDS hooks/*.c libc/*.c)
list(FILTER with_libc EXCLUDE REGEX "libc/(bare|malloc|no_malloc).c")
add_recorder_objects(record_libc ${with_libc})
add_recorder_objects(record_bare libc/bare.c)
add_recorder_objects(record_malloc libc/malloc.c)
add_recorder_objects(record_no_malloc libc/no_malloc.c)

prelink(mtccrt.o record_core record_vector record_libc record_no_malloc)
prelink(mtccrt-shared.o record_core record_vector record_libc record_malloc)
prelink(mtccrt-bare.o record_core record_vector record_bare record_no_malloc)

add_recorder(mtccrt SHARED mtccrt mtccrt-shared.o)
target_link_options(mtccrt PRIVATE -fno-sanitize=all
	LINKER:-z,nodelete,-z,now,-z,defs,-z,noseparate-code,--gc-sections)
add_recorder(mtccrt_static STATIC mtccrt mtccrt.o)
add_recorder(mtccrt_bare STATIC mtccrt-bare mtccrt-bare.o)
