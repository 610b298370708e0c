# The plug-in for opt and clang. It reads its options with the driver's code.
add_library(mtcc_plugin MODULE shim.cc stages.c)
target_link_libraries(mtcc_plugin PRIVATE mtcc_parts mtpass llvm)
target_link_options(mtcc_plugin PRIVATE LINKER:--exclude-libs,ALL)
set_source_files_properties(shim.cc PROPERTIES
	COMPILE_OPTIONS "-fno-rtti;-fno-exceptions;-O0;-g0")
set_target_properties(mtcc_plugin PROPERTIES PREFIX "" OUTPUT_NAME plugin
	CXX_STANDARD 17 C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
	LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/mtcc"
	INSTALL_RPATH "${LLVM_LIBDIR}")
install(TARGETS mtcc_plugin DESTINATION lib/mtcc)
