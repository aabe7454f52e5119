# A project of somebody else's, which builds numcore as a part of itself.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(numcore GIT_REPOSITORY "${repository}" GIT_TAG "${tag}")
FetchContent_MakeAvailable(numcore)

add_executable(consumer ../consumer/main.cpp)
target_link_libraries(consumer PRIVATE numcore::numcore)
