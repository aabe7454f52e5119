# The variants of softmax, the norms, and the gradients along rows. basic.cmake says what a list is for.

foreach(type DTYPE_F32 DTYPE_F64)
  foreach(kernel normalize normalize_gradient score_gradient gated_gradient)
    numcore_variant(portable/${kernel}.h COMPUTE=${type})
  endforeach()
endforeach()
