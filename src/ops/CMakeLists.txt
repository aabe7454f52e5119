numcore_add_part(ops *.cpp */*.cpp)
