# What `cmake --install` copies, and the Debian package that cpack makes of it.
# No installed file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(templates "${CMAKE_CURRENT_LIST_DIR}/package")
set(generated "${PROJECT_BINARY_DIR}/package")

# Lists all that a target links to, as linker arguments. Archives of our own
# are installed, and appear as <lib>/mtcc/NAME.
function(list_dependencies result target)
	set(arguments)
	get_target_property(items ${target} INTERFACE_LINK_LIBRARIES)
	if(NOT items)
		set(items)
	endif()
	foreach(item IN LISTS items)
		string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
		if(NOT TARGET "${item}")
			list(APPEND arguments "${item}")
			continue()
		endif()
		get_target_property(type ${item} TYPE)
		if(type STREQUAL STATIC_LIBRARY)
			install(TARGETS ${item} DESTINATION lib/mtcc)
			list(APPEND arguments "<lib>/mtcc/lib${item}.a")
		endif()
		list_dependencies(indirect ${item})
		list(APPEND arguments ${indirect})
	endforeach()
	set(${result} "${arguments}" PARENT_SCOPE)
endfunction()

# Sets NAME_cmake and NAME_pc to that list, as each kind of file spells it.
function(describe_dependencies name target)
	list_dependencies(arguments ${target})
	string(REPLACE "<lib>" "\${mtcc_libdir}" for_cmake "${arguments}")
	string(REPLACE "<lib>" "\${libdir}" for_pc "${arguments}")
	list(JOIN for_pc " " for_pc)
	set(${name}_cmake "${for_cmake}" PARENT_SCOPE)
	set(${name}_pc "${for_pc}" PARENT_SCOPE)
endfunction()

function(install_link target path)
	get_filename_component(name "${path}" NAME)
	get_filename_component(directory "${path}" DIRECTORY)
	file(CREATE_LINK "${target}" "${generated}/${name}" SYMBOLIC)
	install(FILES "${generated}/${name}" DESTINATION "${directory}")
endfunction()

describe_dependencies(mtpass mtpass)
describe_dependencies(mttrace mttrace_static)
foreach(file mtpass.pc mttrace.pc mtccConfig.cmake)
	configure_file("${templates}/${file}.in" "${generated}/${file}" @ONLY)
endforeach()
write_basic_package_version_file("${generated}/mtccConfigVersion.cmake"
	COMPATIBILITY SameMinorVersion)

set_target_properties(mttrace PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS mtcc mttrace DESTINATION bin)
install_link(mtcc bin/mtc++)

install(TARGETS mtccrt mtpass mttrace_lib mttrace_static DESTINATION lib)
install(FILES "${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libmtccrt.a"
	"${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libmtccrt-bare.a" DESTINATION lib)
install_link(../libmtccrt.so lib/mtcc/libmtccrt.so)
install(TARGETS mtcc_pass DESTINATION lib/mtcc)
install(DIRECTORY driver/mtcc/files/ DESTINATION lib/mtcc)
install(FILES runtime/include/mtcc.h DESTINATION lib/mtcc/include)
install(DIRECTORY runtime/include/ passlib/include/ DESTINATION include)

install(FILES "${generated}/mtpass.pc" "${generated}/mttrace.pc"
	DESTINATION lib/pkgconfig)
install(FILES "${generated}/mtccConfig.cmake"
	"${generated}/mtccConfigVersion.cmake" DESTINATION lib/cmake/mtcc)

foreach(section 1 3 5)
	install(DIRECTORY man/ DESTINATION share/man/man${section}
		FILES_MATCHING PATTERN "*.${section}")
endforeach()
install_link(mtcc.1 share/man/man1/mtc++.1)
install(FILES README.md DESTINATION share/doc/mtcc OPTIONAL)
install(DIRECTORY share/doc/ share/editors share/examples
	DESTINATION share/doc/mtcc OPTIONAL)
install(DIRECTORY share/completions/
	DESTINATION share/bash-completion/completions)
install_link(mtcc share/bash-completion/completions/mtc++)

set(CPACK_GENERATOR DEB)
set(CPACK_PROJECT_CONFIG_FILE "${templates}/cpack.cmake")
set(CPACK_PACKAGE_CONTACT "The mtcc project")
set(CPACK_PACKAGE_DESCRIPTION
"Programs built with mtcc record their memory accesses, branches, calls and
allocations. mttrace turns those traces into answers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# dpkg-shlibdeps may find libLLVM by a link that says nothing of its package.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
	"binutils, clang-${LLVM_MAJOR}, libllvm${LLVM_MAJOR}")
# For programs that link libmtpass, or the archive of libmttrace.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS llvm-${LLVM_MAJOR}-dev
	libglib2.0-dev libiberty-dev liblz4-dev libxxhash-dev libzstd-dev)
include(CPack)
