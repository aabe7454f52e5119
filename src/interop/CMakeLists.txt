numcore_add_part(interop *.cpp)
target_compile_definitions(numcore_interop PRIVATE NUMCORE_WITH_CUDA=$<TARGET_EXISTS:numcore_cuda>)
numcore_calls_foreign_functions(dlpack.cpp)
