# Every process of a test inherits these libraries, so they are built without sanitizers.
# Fortified and large-file headers would get in the way of defining read() and open().
add_compile_options(-O2 -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS)
set(CMAKE_C_VISIBILITY_PRESET hidden)

add_library(sim-jobs OBJECT submit.c util.c)
target_link_libraries(sim-jobs PUBLIC PkgConfig::libcjson)

add_library(eustall-sim MODULE
  clients.c delay.c events.c file.c i915.c interpose.c json.c machine.c paths.c phase.c render.c
  reply.c ring.c scenario.c source.c stream.c syncobj.c track.c tree.c truth.c worker.c xe.c)
target_link_libraries(eustall-sim PRIVATE sim-jobs Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(eustall-sim PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
set_source_files_properties(scenario.c PROPERTIES
  COMPILE_DEFINITIONS SIM_PRESETS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/presets.json"
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/presets.json)

add_executable(sim-submit sim_submit.c)
target_link_libraries(sim-submit PRIVATE sim-jobs)

add_library(eustall-faults MODULE faults.c)
target_link_libraries(eustall-faults PRIVATE ${CMAKE_DL_LIBS})

add_library(eustall-sql-steps MODULE sql_steps.c)
target_link_libraries(eustall-sql-steps PRIVATE sqlite3 ${CMAKE_DL_LIBS})
