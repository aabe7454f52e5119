numcore_add_part(io *.cpp)
target_link_libraries(numcore_io PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_link_libraries(numcore PRIVATE ZLIB::ZLIB)
target_link_libraries(numcore_objects INTERFACE ZLIB::ZLIB)
