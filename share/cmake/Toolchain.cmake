# Finds a clang and an LLVM of one version, and builds mtcc with that clang.
# -DLLVM_CONFIG=PATH chooses among several.
set(oldest_llvm 19)
set(llvm_config_names)
foreach(version RANGE ${oldest_llvm} 30)
	list(APPEND llvm_config_names llvm-config-${version})
endforeach()

function(llvm_query variable program option)
	execute_process(COMMAND "${program}" ${option}
		OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
	set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

function(llvm_is_usable result program)
	llvm_query(version "${program}" --version)
	llvm_query(bindir "${program}" --bindir)
	llvm_query(includedir "${program}" --includedir)
	if(version VERSION_LESS oldest_llvm OR NOT EXISTS "${bindir}/clang"
	    OR NOT EXISTS "${includedir}/llvm-c/Core.h")
		set(${result} FALSE PARENT_SCOPE)
	else()
		set(${result} TRUE PARENT_SCOPE)
	endif()
endfunction()

foreach(name IN LISTS llvm_config_names ITEMS llvm-config)
	if(NOT LLVM_CONFIG)
		find_program(path_of_${name} ${name} NO_CACHE)
		if(path_of_${name})
			llvm_is_usable(usable "${path_of_${name}}")
			if(usable)
				set(LLVM_CONFIG "${path_of_${name}}" CACHE FILEPATH
					"llvm-config of the LLVM to use")
			endif()
		endif()
	endif()
endforeach()
if(LLVM_CONFIG)
	llvm_is_usable(usable "${LLVM_CONFIG}")
endif()
if(NOT usable)
	message(FATAL_ERROR "mtcc needs clang and LLVM's headers, of one "
		"version, ${oldest_llvm} or newer (Debian: clang-${oldest_llvm} "
		"llvm-${oldest_llvm}-dev); or name the llvm-config of one with "
		"-DLLVM_CONFIG=PATH")
endif()

llvm_query(LLVM_VERSION "${LLVM_CONFIG}" --version)
llvm_query(LLVM_BINDIR "${LLVM_CONFIG}" --bindir)
llvm_query(LLVM_LIBDIR "${LLVM_CONFIG}" --libdir)
llvm_query(LLVM_INCLUDEDIR "${LLVM_CONFIG}" --includedir)
llvm_query(LLVM_LIBS "${LLVM_CONFIG}" --libs)
string(REGEX MATCH "^[0-9]+" LLVM_MAJOR "${LLVM_VERSION}")
set(MTCC_CLANG "${LLVM_BINDIR}/clang")

if(NOT CMAKE_C_COMPILER)
	set(CMAKE_C_COMPILER "${MTCC_CLANG}")
endif()
if(NOT CMAKE_CXX_COMPILER)
	set(CMAKE_CXX_COMPILER "${MTCC_CLANG}++")
endif()
