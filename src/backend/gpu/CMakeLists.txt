include(Kernels)
file(GLOB variant_lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/variants/*.cmake")
foreach(variant_list IN LISTS variant_lists)
  include("${variant_list}")
endforeach()
numcore_embed_kernels(embedded_data)

numcore_add_part(gpu *.cpp)
numcore_add_part(kernels "${embedded_data}")
