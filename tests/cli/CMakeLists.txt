file(GLOB sources CONFIGURE_DEPENDS test_*.py)
set(environment EUSTALL_BUILD_DIR=${PROJECT_BINARY_DIR} EUSTALL_SANITIZE=${EUSTALL_SANITIZE}
  EUSTALL_SHARED_DATA=${EUSTALL_SHARED_DATA} PYTHONDONTWRITEBYTECODE=1)
# tests/run.sh gives three slots to each core. These mostly wait for a simulated GPU, and take one.
set(waiting "record|simulator|job|hook|environment|collector|embed_source|shared_addresses|listings|launches|arguments")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_test(NAME cli.${name} COMMAND ${EUSTALL_PYTEST} -q -rs -p no:cacheprovider ${source})
  set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
  if(NOT name MATCHES "${waiting}")
    set_tests_properties(cli.${name} PROPERTIES PROCESSORS 2)
  endif()
  # The longest start first.
  if(name MATCHES "faults|damage|html|resets|random|noise")
    set_tests_properties(cli.${name} PROPERTIES COST 100)
  endif()
endforeach()
