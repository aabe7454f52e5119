numcore_add_part(registry *.cpp families/*.cpp)
