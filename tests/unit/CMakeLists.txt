file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE eustall_all PkgConfig::cmocka PkgConfig::libcjson m)
  target_compile_definitions(${name} PRIVATE TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
  add_test(NAME unit.${name} COMMAND ${name})
endforeach()

# The hook is no library to link to, so its parts that need no driver are compiled once more.
set(hook_parts launches.c picks.c sender.c table.c mesa/batch.c mesa/program.c mesa/shaders.c
  mesa/space.c vulkan/spirv.c)
list(TRANSFORM hook_parts PREPEND ${PROJECT_SOURCE_DIR}/lib/record/hook/)
target_sources(test_hook_parts PRIVATE ${hook_parts})
