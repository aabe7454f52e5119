numcore_add_part(backend *.cpp dense/*.cpp)

add_subdirectory(cpu)
if(NUMCORE_WITH_CUDA OR NUMCORE_WITH_VULKAN)
  add_subdirectory(gpu)
else()
  numcore_add_part(disk_cache gpu/disk_cache.cpp)  # Any build can show and clear the cache.
endif()
if(NUMCORE_WITH_CUDA)
  add_subdirectory(cuda)
endif()
if(NUMCORE_WITH_VULKAN)
  add_subdirectory(vulkan)
endif()
