# Checks that a shared library has a versioned soname, and that each name it exports is in a public header or in the
# one that numcore::distributed uses.

execute_process(COMMAND "${READELF}" --dynamic "${LIBRARY}" OUTPUT_VARIABLE dynamic COMMAND_ERROR_IS_FATAL ANY)
if(NOT dynamic MATCHES "soname: \\[libnumcore[a-z_]*\\.so\\.[0-9]")
  message(FATAL_ERROR "${LIBRARY} has no versioned soname")
endif()

file(GLOB_RECURSE headers "${SOURCE}/include/*" "${SOURCE}/src/interop/component.hpp")
execute_process(COMMAND "${CMAKE_COMMAND}" -E cat ${headers} OUTPUT_VARIABLE declarations)
string(REGEX REPLACE "//[^\n]*|\n *(struct|class) [A-Za-z]+;" "" declarations "${declarations}")
string(REGEX MATCHALL "[A-Za-z0-9_]+" declared "${declarations}")
list(REMOVE_DUPLICATES declared)

execute_process(COMMAND "${NM}" --dynamic --defined-only --demangle "${LIBRARY}" OUTPUT_VARIABLE symbols
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[[(][^\n]*" "" symbols "\n${symbols}")
string(REGEX REPLACE "\n[0-9a-f]+ . ((typeinfo name|typeinfo|vtable) for )?" ";" symbols "${symbols}")
foreach(symbol IN ITEMS ${symbols})
  string(REGEX MATCHALL "[A-Za-z0-9_]+" unknown "${symbol}")
  list(REMOVE_ITEM unknown ${declared})
  if(unknown OR NOT symbol MATCHES "^numcore" OR symbol MATCHES "::(State|Reader|Definition)(::|$)")
    message(SEND_ERROR "${symbol} is exported, and is not public")
  endif()
endforeach()
