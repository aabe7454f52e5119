# cmake -DNAME=<variable> -DFILE=<path> -P RecordVariable.cmake
# Writes an environment variable to a file, but leaves the file's time alone if the variable is unset or unchanged.

if(NOT "$ENV{${NAME}}" STREQUAL "")
  file(CONFIGURE OUTPUT "${FILE}" CONTENT "$ENV{${NAME}}" @ONLY)
endif()
