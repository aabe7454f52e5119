numcore_add_part(custom *.cpp)
target_compile_definitions(numcore_custom PRIVATE
  NUMCORE_WITH_CUDA=$<TARGET_EXISTS:numcore_cuda> NUMCORE_WITH_VULKAN=$<TARGET_EXISTS:numcore_vulkan>)
