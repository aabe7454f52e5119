include(Kernels)
include("${PROJECT_SOURCE_DIR}/kernels/variants.cmake")
numcore_embed_kernels(embedded_data)

numcore_add_part(gpu
  disk_cache.cpp embedded.cpp faults.cpp gather.cpp gpu_backend.cpp kernel_library.cpp map.cpp matmul.cpp random.cpp
  reduce.cpp scan.cpp variant.cpp)
numcore_add_part(kernels "${embedded_data}")
