# What the library is built from. All of it is header-only or static, so libnumcore needs none of it at run time.

find_package(Threads REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)

# What is found is cached, so a parent project keeps this choice for itself.
if(PROJECT_IS_TOP_LEVEL)
  set(ZLIB_USE_STATIC_LIBS ON CACHE BOOL "Link zlib into libnumcore; OFF where the system has no static one")
endif()
find_package(ZLIB REQUIRED)

# spdlog's header-only target would still link libfmt, so only the include paths are taken.
add_library(numcore_logging INTERFACE)
target_include_directories(numcore_logging SYSTEM INTERFACE
  $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(numcore_logging INTERFACE FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL)
