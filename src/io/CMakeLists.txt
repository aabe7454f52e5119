numcore_add_part(io decimal.cpp element_text.cpp file.cpp npy.cpp npy_header.cpp print.cpp)
