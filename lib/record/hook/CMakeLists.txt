# Loaded into other people's programs: libc only, no sanitizers, and no exports but its entry points.
file(GLOB sources CONFIGURE_DEPENDS *.c mesa/*.c vulkan/*.c)
add_library(eustall-hook MODULE ${sources} ../../common/gpu/product.c ../../common/gpu/quantities.c)
find_path(EUSTALL_VULKAN_HEADERS vulkan/vk_layer.h REQUIRED)
target_include_directories(eustall-hook PRIVATE .. ../../common)
target_include_directories(eustall-hook SYSTEM PRIVATE ${EUSTALL_VULKAN_HEADERS})
# The dlopen() wrapper depends on a tail call, so this is optimized in every build type.
target_compile_options(eustall-hook PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
if(NOT CMAKE_C_FLAGS MATCHES "_FORTIFY_SOURCE")
  target_compile_options(eustall-hook PRIVATE -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()
target_link_options(eustall-hook PRIVATE LINKER:-z,nodelete,-z,defs -fno-sanitize=all)
target_link_libraries(eustall-hook PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(eustall-hook PROPERTIES
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS eustall-hook LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/eustall)

# The Vulkan loader looks in this folder only when collect/environment.c tells it to.
set(manifests share/vulkan/implicit_layer.d)
configure_file(layer.json ${PROJECT_BINARY_DIR}/${manifests}/eustall.json COPYONLY)
install(FILES layer.json DESTINATION ${CMAKE_INSTALL_LIBDIR}/eustall/${manifests} RENAME eustall.json)

add_subdirectory(i386)
