numcore_add_part(io *.cpp)
