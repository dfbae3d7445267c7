# Makes the static library eustall_NAME from the C files in and below the current folder.
#   USES       other folders of lib/
#   PACKAGES   pkg-config names
#   LIBRARIES  anything else to link
function(eustall_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PACKAGES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(eustall_${name} STATIC ${sources})
  # Headers are named from the side's folder, so one side cannot include the other's.
  target_include_directories(eustall_${name} PUBLIC ..)
  list(TRANSFORM arg_USES PREPEND eustall_)
  target_link_libraries(eustall_${name} PUBLIC eustall_flags ${arg_USES} PRIVATE ${arg_LIBRARIES})
  foreach(package IN LISTS arg_PACKAGES)
    pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
    target_link_libraries(eustall_${name} PRIVATE PkgConfig::${package})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY eustall_libraries eustall_${name})
endfunction()

# Compiles the given text files, joined, into `const char SYMBOL[]`.
function(eustall_embed target symbol)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DOUTPUT=${output} "-DINPUTS=${ARGN}" -P ${script}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${ARGN} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */*/CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

add_library(eustall_all INTERFACE)
get_property(libraries GLOBAL PROPERTY eustall_libraries)
target_link_libraries(eustall_all INTERFACE ${libraries})
