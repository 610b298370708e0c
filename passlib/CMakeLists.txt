file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(mtpass_objects OBJECT ${sources})
target_include_directories(mtpass_objects PRIVATE include .)
set(libraries llvm PkgConfig::GLIB PkgConfig::ZSTD ${IBERTY_ARCHIVE})
target_link_libraries(mtpass_objects PRIVATE mtformat mtlibc mtnames ${libraries})

add_prefixed_archive(mtpass mtpass_ mtpass_objects mtlibc mtnames)
target_include_directories(mtpass INTERFACE include)
target_link_libraries(mtpass INTERFACE ${libraries})
