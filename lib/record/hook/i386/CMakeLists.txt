# The folder preload/ has a library for each value of the dynamic linker's ${PLATFORM}: the stub for
# 32-bit programs, and a link to the hook for the others. Without it, the hook itself is preloaded.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  return()
endif()
set(compile_options -m32 -ffreestanding -fno-stack-protector -fno-sanitize=all -Wno-psabi)
set(link_options -m32 -nostdlib -fno-sanitize=all LINKER:-z,defs)

include(CheckCSourceCompiles)
list(JOIN compile_options " " CMAKE_REQUIRED_FLAGS)
set(CMAKE_REQUIRED_LINK_OPTIONS -shared ${link_options})
check_c_source_compiles("#include <stdatomic.h>\nint main(void) { return 0; }" EUSTALL_HAVE_M32)
if(NOT EUSTALL_HAVE_M32)
  return()
endif()

set(built ${PROJECT_BINARY_DIR}/preload)
set(installed ${CMAKE_INSTALL_LIBDIR}/eustall/preload)

add_library(eustall-stub MODULE stub.c)
target_include_directories(eustall-stub PRIVATE ../.. ../../../common)
target_compile_options(eustall-stub PRIVATE ${compile_options})
target_link_options(eustall-stub PRIVATE ${link_options})
set_target_properties(eustall-stub PROPERTIES
  OUTPUT_NAME eustall-hook LIBRARY_OUTPUT_DIRECTORY ${built}/i686)
add_dependencies(eustall-hook eustall-stub)
install(TARGETS eustall-stub LIBRARY DESTINATION ${installed}/i686)

function(add_link folder target_folder)
  set(link ${built}/${folder}/libeustall-hook.so)
  file(MAKE_DIRECTORY ${built}/${folder})
  file(CREATE_LINK ${target_folder}/libeustall-hook.so ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION ${installed}/${folder})
endfunction()

add_link(i586 ../i686)
foreach(platform x86_64 haswell xeon_phi)
  add_link(${platform} ../..)
endforeach()
# Where the path leads once a shell has expanded it.
add_link(. ..)
