# The numcore command. It uses the public API only. All but main() is an object library, which the tests link too.

find_package(CLI11 REQUIRED)


file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(numcore_command OBJECT ${sources})
target_include_directories(numcore_command PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(numcore_command PUBLIC numcore::numcore PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# These two are nearly all templates from their libraries, and run once: optimising them only slows the build.
set_source_files_properties(command_line.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(numcore_tool main.cpp)
target_link_libraries(numcore_tool PRIVATE numcore_command)
set_target_properties(numcore_tool PROPERTIES OUTPUT_NAME numcore RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
