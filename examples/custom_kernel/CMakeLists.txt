# It builds with numcore, or on its own against an installed numcore.
cmake_minimum_required(VERSION 3.25)
project(custom_kernel LANGUAGES CXX)

if(NOT TARGET numcore::numcore)
  find_package(numcore REQUIRED)
endif()

add_executable(custom_kernel main.cpp)
target_link_libraries(custom_kernel PRIVATE numcore::numcore)
target_compile_definitions(custom_kernel PRIVATE SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

numcore_find_nvcc()
if(NUMCORE_NVCC)
  numcore_embed_cuda(custom_kernel escape.cu)
endif()
