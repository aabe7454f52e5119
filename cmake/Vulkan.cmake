# Finds the Vulkan headers, glslang and SPIRV-Tools. The loader is opened at run time, and is not needed here.
#
# Sets NUMCORE_WITH_VULKAN, and if that is true NUMCORE_VULKAN_INCLUDE_DIR and NUMCORE_GLSLANG_LIBRARIES.

set(NUMCORE_VULKAN AUTO CACHE STRING "Build the Vulkan backend: ON, OFF, or AUTO for when its parts are found")
set_property(CACHE NUMCORE_VULKAN PROPERTY STRINGS AUTO ON OFF)

set(NUMCORE_WITH_VULKAN FALSE)
if(NOT NUMCORE_VULKAN)
  return()
endif()

find_path(NUMCORE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK} PATH_SUFFIXES include)
find_package(glslang QUIET CONFIG HINTS $ENV{VULKAN_SDK})
find_package(SPIRV-Tools QUIET CONFIG HINTS $ENV{VULKAN_SDK})

if(NUMCORE_VULKAN_INCLUDE_DIR AND SPIRV-Tools_FOUND AND glslang_FOUND AND glslang_VERSION VERSION_GREATER_EQUAL 12)
  set(NUMCORE_WITH_VULKAN TRUE)
  set(NUMCORE_GLSLANG_LIBRARIES glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits
                               SPIRV-Tools-static)
  message(STATUS "numcore: Vulkan is on, with glslang ${glslang_VERSION}")
  return()
endif()

set(problem "it needs the Vulkan headers, SPIRV-Tools and glslang 12 or later: install libvulkan-dev, glslang-dev, \
glslang-tools and spirv-tools, or set VULKAN_SDK")
if(NOT NUMCORE_VULKAN STREQUAL "AUTO")
  message(FATAL_ERROR "NUMCORE_VULKAN is ${NUMCORE_VULKAN}, but ${problem}, or configure with -DNUMCORE_VULKAN=OFF.")
endif()
message(STATUS "numcore: Vulkan is off: ${problem}")
