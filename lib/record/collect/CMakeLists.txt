eustall_library(collect USES base command elf gpu trace)
add_dependencies(eustall_collect eustall-hook)
file(RELATIVE_PATH hook_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/eustall)
target_compile_definitions(eustall_collect PRIVATE EUSTALL_HOOK_FOLDER="${hook_folder}")
