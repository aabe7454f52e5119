# What find_package(numcore) reads. It gives the target numcore::numcore, which needs nothing found first, and the
# function numcore_embed_cuda.

include("${CMAKE_CURRENT_LIST_DIR}/numcoreTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/EmbedCuda.cmake")
