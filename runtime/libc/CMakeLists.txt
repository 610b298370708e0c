file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(mtlibc STATIC ${sources})
target_include_directories(mtlibc PUBLIC . ../include)
target_link_libraries(mtlibc PRIVATE PkgConfig::GLIB)
# A row names only the fields that apply to it.
target_compile_options(mtlibc PRIVATE -Wno-missing-field-initializers)
