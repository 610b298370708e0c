# Builds the recorder for the other processor too, if its cross tools and C
# library are installed. `share/setup cross` installs those for AArch64.
include(ExternalProject)

set(other_processors x86_64 aarch64)
list(REMOVE_ITEM other_processors ${CMAKE_SYSTEM_PROCESSOR})
foreach(processor IN LISTS other_processors)
	set(triple ${processor}-linux-gnu)
	find_program(${processor}_linker ${triple}-ld)
	file(GLOB libgcc /usr/lib/gcc-cross/${triple}/*/libgcc.a)
	if(NOT ${processor}_linker OR NOT libgcc OR NOT EXISTS /usr/${triple}/lib/crt1.o)
		continue()
	endif()
	set(directory "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/mtcc/${processor}")
	string(REGEX REPLACE "ld$" "objcopy" objcopy "${${processor}_linker}")
	ExternalProject_Add(recorder_${processor}
		SOURCE_DIR "${PROJECT_SOURCE_DIR}"
		PREFIX "${PROJECT_BINARY_DIR}/cross"
		CMAKE_ARGS -DMTCC_RECORDER_ONLY=${directory}
			-DLLVM_CONFIG=${LLVM_CONFIG}
			-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
			-DCMAKE_SYSTEM_NAME=Linux
			-DCMAKE_SYSTEM_PROCESSOR=${processor}
			-DCMAKE_C_COMPILER_TARGET=${triple}
			-DCMAKE_ASM_COMPILER_TARGET=${triple}
			-DCMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER}
			-DCMAKE_LINKER=${${processor}_linker}
			-DCMAKE_OBJCOPY=${objcopy}
		BUILD_ALWAYS ON
		INSTALL_COMMAND ""
		LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
	install(DIRECTORY "${directory}" DESTINATION lib/mtcc)
endforeach()
