include(Kernels)
include("${PROJECT_SOURCE_DIR}/kernels/variants.cmake")
numcore_embed_kernels(embedded_data)

numcore_add_part(gpu *.cpp)
numcore_add_part(kernels "${embedded_data}")
