file(GLOB sources CONFIGURE_DEPENDS test_*.py)
set(environment EUSTALL_BUILD_DIR=${PROJECT_BINARY_DIR} EUSTALL_SANITIZE=${EUSTALL_SANITIZE}
  EUSTALL_SHARED_DATA=${EUSTALL_SHARED_DATA} PYTHONDONTWRITEBYTECODE=1)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_test(NAME cli.${name} COMMAND ${EUSTALL_PYTEST} -q -rs -p no:cacheprovider ${source})
  set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
