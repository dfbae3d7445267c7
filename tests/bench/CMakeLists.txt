add_executable(bench-records records.c)
target_link_libraries(bench-records PRIVATE eustall_gpu)

enable_language(CXX)
add_executable(bench-ordered-map EXCLUDE_FROM_ALL ordered_map.cpp)
