numcore_add_part(ops *.cpp */*.cpp sparse/*/*.cpp)
target_link_libraries(numcore_ops PRIVATE Eigen3::Eigen)
