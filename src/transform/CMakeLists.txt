numcore_add_part(transform *.cpp */*.cpp)
