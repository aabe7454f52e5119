numcore_add_part(registry
  arguments.cpp call.cpp registry.cpp signature.cpp value.cpp
  families/elementwise.cpp families/matmul.cpp families/random.cpp families/reduce.cpp families/shape.cpp)
