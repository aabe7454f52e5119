// cuda/convolution_tensor_core.cu on the warpgroup's matrix instruction. The L2 cache bounds it.

#define ON_WARPGROUP
#include "cuda/convolution_tensor_core.cu"
