numcore_add_part(ops *.cpp)
add_subdirectory(../custom custom)
