numcore_add_part(io *.cpp)
target_link_libraries(numcore_io PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_link_libraries(numcore PRIVATE ZLIB::ZLIB)
target_link_libraries(numcore_objects INTERFACE ZLIB::ZLIB)

# NUMCORE_PROFILE has to work in a program that names nothing in profile.cpp.
if(NOT BUILD_SHARED_LIBS)
  target_link_options(numcore INTERFACE LINKER:-u,numcore_profiles_process)
endif()
