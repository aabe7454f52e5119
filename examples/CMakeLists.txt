add_library(numcore_png OBJECT common/png.cpp)
target_include_directories(numcore_png PUBLIC common)

add_library(numcore_heat_plate STATIC heat/plate.cpp)
target_include_directories(numcore_heat_plate PUBLIC heat)
target_link_libraries(numcore_heat_plate PUBLIC numcore::numcore PRIVATE numcore_png)
add_executable(numcore_heat heat/heat.cpp)
target_link_libraries(numcore_heat PRIVATE numcore_heat_plate)
set_target_properties(numcore_heat PROPERTIES OUTPUT_NAME heat)

add_executable(numcore_spectrogram spectrogram/spectrogram.cpp)
target_link_libraries(numcore_spectrogram PRIVATE numcore_png numcore::numcore)
set_target_properties(numcore_spectrogram PROPERTIES OUTPUT_NAME spectrogram)

add_executable(numcore_compress compress/compress.cpp)
target_link_libraries(numcore_compress PRIVATE numcore_png numcore::numcore)
set_target_properties(numcore_compress PROPERTIES OUTPUT_NAME compress)

add_executable(numcore_solve solve/solve.cpp)
target_link_libraries(numcore_solve PRIVATE numcore::numcore)
set_target_properties(numcore_solve PROPERTIES OUTPUT_NAME solve)

add_executable(numcore_options options/options.cpp)
target_link_libraries(numcore_options PRIVATE numcore::numcore)
set_target_properties(numcore_options PROPERTIES OUTPUT_NAME options)

add_library(numcore_gpt2_model OBJECT gpt2/model.cpp gpt2/tokenizer.cpp)
target_link_libraries(numcore_gpt2_model PUBLIC numcore::numcore)
add_executable(numcore_gpt2 gpt2/main.cpp)
target_link_libraries(numcore_gpt2 PRIVATE numcore_gpt2_model)
set_target_properties(numcore_gpt2 PROPERTIES OUTPUT_NAME gpt2)

add_library(numcore_digits_network OBJECT digits/examples.cpp digits/network.cpp)
target_include_directories(numcore_digits_network PUBLIC digits)
target_link_libraries(numcore_digits_network PUBLIC numcore::numcore)
add_executable(numcore_digits digits/main.cpp)
target_link_libraries(numcore_digits PRIVATE numcore_digits_network)
set_target_properties(numcore_digits PROPERTIES OUTPUT_NAME digits)

add_subdirectory(custom_kernel)
if(TARGET numcore::distributed)
  add_subdirectory(distributed)
endif()
