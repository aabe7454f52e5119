add_executable(numcore_heat heat/heat.cpp heat/png.cpp)
target_link_libraries(numcore_heat PRIVATE numcore::numcore)
set_target_properties(numcore_heat PROPERTIES OUTPUT_NAME heat)

add_subdirectory(custom_kernel)
