cmake_minimum_required(VERSION 3.20)
project(eustall VERSION 1.0.0 LANGUAGES C
  DESCRIPTION "Find out where and why code stalls on an Intel GPU")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
include(CheckPIESupported)
check_pie_supported()
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Tests are on by default only where their tools are, so that a plain build never needs them.
pkg_check_modules(cmocka QUIET IMPORTED_TARGET cmocka)
find_program(EUSTALL_PYTEST NAMES pytest-3 pytest)
set(have_test_tools OFF)
if(cmocka_FOUND AND EUSTALL_PYTEST)
  set(have_test_tools ON)
endif()
option(BUILD_TESTING "Build the tests and the simulated driver" ${have_test_tools})
option(EUSTALL_WERROR "Treat warnings as errors" OFF)
option(EUSTALL_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(EUSTALL_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
set(EUSTALL_SHARED_DATA "" CACHE PATH "Folder with third-party test data; see tests/README.md")

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  -Wno-missing-field-initializers -fstack-protector-strong
  $<$<BOOL:${EUSTALL_WERROR}>:-Werror>)
add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack,--as-needed)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-fcf-protection -fstack-clash-protection)
endif()

# Flags for the program and its unit tests. Libraries that are preloaded into other programs do
# without them, because they cannot bring a sanitizer's runtime along.
add_library(eustall_flags INTERFACE)
target_compile_definitions(eustall_flags INTERFACE EUSTALL_VERSION="${PROJECT_VERSION}")
if(EUSTALL_SANITIZE)
  target_compile_options(eustall_flags INTERFACE -fsanitize=${EUSTALL_SANITIZE}
    -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  target_link_options(eustall_flags INTERFACE -fsanitize=${EUSTALL_SANITIZE})
elseif(NOT CMAKE_C_FLAGS MATCHES "_FORTIFY_SOURCE")
  target_compile_options(eustall_flags INTERFACE
    "$<$<NOT:$<CONFIG:Debug>>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
endif()
if(EUSTALL_FUZZ)
  target_compile_options(eustall_flags INTERFACE -fsanitize=fuzzer-no-link)
endif()

add_subdirectory(lib)
add_subdirectory(cmd)
add_subdirectory(man)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

install(DIRECTORY schema DESTINATION ${CMAKE_INSTALL_DATADIR}/eustall)
# The demo builds from a checkout, so it is of no use once installed.
install(DIRECTORY samples DESTINATION ${CMAKE_INSTALL_DATADIR}/eustall PATTERN "demo*" EXCLUDE)
file(GLOB documents CONFIGURE_DEPENDS *.md)
install(FILES LICENSE ${documents} TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The eustall authors")
set(CPACK_PACKAGE_DESCRIPTION
  "eustall records the EU stall samples of Intel GPUs into a compact trace, and
reports from it which kernel, source line and instruction stalled, and why.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmd/debian-layout.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For STRICT tables, which no symbol gives away.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsqlite3-0 (>= 3.37)")
# These hold libiga64, the disassembler, which is opened at run time.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libunwind8, libigc2 | libigc1 | intel-igc-core-2 | intel-igc-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "sqlite3")
include(CPack)
