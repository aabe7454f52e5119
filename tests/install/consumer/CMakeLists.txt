# A project of somebody else's, which knows numcore only as an installed package.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(numcore REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE numcore::numcore)
