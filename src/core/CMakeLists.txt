numcore_add_part(core
  allocator.cpp device.cpp dims.cpp dtype.cpp environment.cpp format.cpp layout.cpp log.cpp process.cpp scalar.cpp tensor.cpp
  version.cpp)
target_link_libraries(numcore_core PRIVATE numcore_logging)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS NUMCORE_VERSION="${PROJECT_VERSION}")
