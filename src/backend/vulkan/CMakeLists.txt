numcore_add_part(vulkan *.cpp)
target_include_directories(numcore_vulkan SYSTEM PRIVATE "${NUMCORE_VULKAN_INCLUDE_DIR}")
target_compile_definitions(numcore_vulkan PRIVATE NUMCORE_GLSLANG_VERSION="${glslang_VERSION}")

target_link_libraries(numcore_vulkan PRIVATE ${NUMCORE_GLSLANG_LIBRARIES})
target_link_libraries(numcore PRIVATE ${NUMCORE_GLSLANG_LIBRARIES})
target_link_libraries(numcore_objects INTERFACE ${NUMCORE_GLSLANG_LIBRARIES})
# glslang is built without the type information that this check of UBSan's needs.
set_source_files_properties(glsl.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
