# What find_package(numcore) reads. It gives the target numcore::numcore, the function numcore_embed_cuda, and the
# component numcore::distributed if that was built. None of them needs anything found first.

include("${CMAKE_CURRENT_LIST_DIR}/numcoreTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/EmbedCuda.cmake")

foreach(numcore_component IN LISTS numcore_FIND_COMPONENTS)
  if(TARGET numcore::${numcore_component})
    set(numcore_${numcore_component}_FOUND TRUE)
  elseif(numcore_FIND_REQUIRED_${numcore_component})
    set(numcore_FOUND FALSE)
    set(numcore_NOT_FOUND_MESSAGE
        "It has no component '${numcore_component}'. The only one is 'distributed', which is built where MPI is found.")
  endif()
endforeach()
