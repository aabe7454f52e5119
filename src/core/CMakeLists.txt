numcore_add_part(core *.cpp)
target_link_libraries(numcore_core PRIVATE numcore_logging)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS NUMCORE_VERSION="${PROJECT_VERSION}")
