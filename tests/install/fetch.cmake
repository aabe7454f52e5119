# Builds the last commit through FetchContent, as on a machine with no CUDA toolkit and no Vulkan SDK.

include("${CMAKE_CURRENT_LIST_DIR}/commands.cmake")

run(git -C "${SOURCE}" rev-parse HEAD)
build("${CMAKE_CURRENT_LIST_DIR}/fetched" . "-Drepository=file://${SOURCE}" "-Dtag=${output}" -DNUMCORE_CUDA=OFF
  -DCMAKE_DISABLE_FIND_PACKAGE_glslang=ON)
if(NOT configuration MATCHES "Vulkan is off")
  message(FATAL_ERROR "the configuration does not say that Vulkan is off")
endif()
expect("${answer}" "${SCRATCH}/consumer")
