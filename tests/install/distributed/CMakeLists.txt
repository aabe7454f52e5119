# A project that uses the installed component, and does not look for MPI.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(numcore REQUIRED COMPONENTS distributed)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE numcore::distributed)
