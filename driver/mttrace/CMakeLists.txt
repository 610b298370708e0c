file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

add_library(mttrace_objects OBJECT ${sources})
target_include_directories(mttrace_objects PRIVATE .
	"${PROJECT_SOURCE_DIR}/runtime" "${PROJECT_SOURCE_DIR}/runtime/include")
target_link_libraries(mttrace_objects PUBLIC
	mtformat mtlibc mtnames PkgConfig::BSD PkgConfig::EDIT PkgConfig::GLIB PkgConfig::JSON
	PkgConfig::ZSTD Threads::Threads m
	${IBERTY_ARCHIVE})

if(TARGET mttrace_static)
	add_executable(mttrace)
	target_link_libraries(mttrace PRIVATE mttrace_objects mttrace_static)
endif()

set(assets_dir "${PROJECT_SOURCE_DIR}/share/report")
file(GLOB assets CONFIGURE_DEPENDS "${assets_dir}/*")
set_source_files_properties(report/page.c PROPERTIES
	COMPILE_DEFINITIONS "REPORT_ASSETS=\"${assets_dir}\""
	OBJECT_DEPENDS "${assets}")
