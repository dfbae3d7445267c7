find_program(EUSTALL_SCDOC scdoc)
if(NOT EUSTALL_SCDOC)
  message(WARNING "scdoc was not found, so the manual will not be built")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.scd)
set(pages "")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM LAST_ONLY page)
  string(REGEX MATCH "[0-9]$" section ${page})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${page})
  add_custom_command(OUTPUT ${output}
    COMMAND sh -c "\"$0\" <\"$1\" >\"$2\"" ${EUSTALL_SCDOC} ${source} ${output}
    # groff turns hyphenation on again after examples, and would break names that people copy.
    # It also goes back to justifying lines.
    COMMAND sed -i "s/^\\.nh$/.nr HY 0\\n.ds AD l\\n&/" ${output}
    DEPENDS ${source}
    VERBATIM)
  list(APPEND pages ${output})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()
add_custom_target(manual ALL DEPENDS ${pages})
