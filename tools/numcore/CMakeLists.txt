# The numcore command. It uses the public API only. All but main() is an object library, which the tests link too.

find_package(CLI11 REQUIRED)

# The expressions are apart, for the fuzzer.
file(GLOB expression_sources CONFIGURE_DEPENDS expression/*.cpp)
add_library(numcore_expression OBJECT ${expression_sources})
target_include_directories(numcore_expression PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(numcore_expression PRIVATE numcore::numcore)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${expression_sources} "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
add_library(numcore_command OBJECT ${sources})
target_sources(numcore_command INTERFACE $<TARGET_OBJECTS:numcore_expression>)
target_include_directories(numcore_command PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(numcore_command PUBLIC numcore::numcore PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# These two are nearly all templates from their libraries, and run once: optimising them only slows the build.
set_source_files_properties(command_line.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(numcore_tool main.cpp)
target_link_libraries(numcore_tool PRIVATE numcore_command)
set_target_properties(numcore_tool PROPERTIES OUTPUT_NAME numcore RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
