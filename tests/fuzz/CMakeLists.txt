# Other builds only declare the targets, so that clang-tidy knows how to compile them.
foreach(reader model expression npy csv)
    if(NEFSIM_SANITIZE MATCHES address)
        add_executable(fuzz_${reader} ${reader}.cpp)
        target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(fuzz_${reader} OBJECT EXCLUDE_FROM_ALL ${reader}.cpp)
    endif()
    target_link_libraries(fuzz_${reader} PRIVATE nefsim_model)
    target_include_directories(fuzz_${reader} PRIVATE ..)
    use_common_headers(fuzz_${reader})
endforeach()
target_sources(fuzz_model PRIVATE json_mutator.cpp)

if(NEFSIM_SANITIZE MATCHES address)
    # The readers of sweeps and fits, without the simulator that their libraries need.
    set(lib ${PROJECT_SOURCE_DIR}/lib)
    add_library(nefsim_options STATIC ${lib}/sweep/grid.cpp ${lib}/sweep/table.cpp ${lib}/sweep/vary.cpp
                ${lib}/fit/free_key.cpp)
    target_link_libraries(nefsim_options PUBLIC nefsim_stats)
    use_common_headers(nefsim_options)
    target_link_libraries(fuzz_expression PRIVATE nefsim_options)
    target_link_libraries(fuzz_csv PRIVATE nefsim_options)

    foreach(folder expr types model stats options)
        # What -fsanitize=fuzzer-no-link does, in a form that goes with the precompiled headers.
        target_compile_options(nefsim_${folder} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
    endforeach()
endif()
