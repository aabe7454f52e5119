# A project of somebody else's, which builds numcore as a part of itself.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

# numcore must not take a module of this project's for one of its own.
file(WRITE "${PROJECT_BINARY_DIR}/modules/Dependencies.cmake" "message(FATAL_ERROR \"this is the parent's\")")
list(APPEND CMAKE_MODULE_PATH "${PROJECT_BINARY_DIR}/modules")

include(FetchContent)
FetchContent_Declare(numcore GIT_REPOSITORY "${repository}" GIT_TAG "${tag}")
FetchContent_MakeAvailable(numcore)
if(BUILD_SHARED_LIBS OR ZLIB_USE_STATIC_LIBS)
  message(FATAL_ERROR "numcore has changed this project's settings")
endif()

add_executable(consumer ../consumer/main.cpp)
target_link_libraries(consumer PRIVATE numcore::numcore)
