numcore_add_part(backend backend.cpp instruments.cpp)

add_subdirectory(cpu)
