file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(eustall ${sources})
target_include_directories(eustall PRIVATE .)
target_link_libraries(eustall PRIVATE eustall_all)
set_target_properties(eustall PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS eustall)
install(FILES completion/eustall.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME eustall)
install(FILES completion/_eustall DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
