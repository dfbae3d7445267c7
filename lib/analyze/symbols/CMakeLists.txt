find_path(EUSTALL_IBERTY_HEADERS demangle.h PATH_SUFFIXES libiberty REQUIRED)
find_library(EUSTALL_IBERTY iberty REQUIRED)
eustall_library(symbols USES base elf gpu isa PACKAGES libelf libdw yaml-0.1
  LIBRARIES ${EUSTALL_IBERTY} Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(eustall_symbols SYSTEM PRIVATE ${EUSTALL_IBERTY_HEADERS})
