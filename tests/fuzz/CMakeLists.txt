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

if(NEFSIM_SANITIZE MATCHES address)
    foreach(folder expr types model)
        # What -fsanitize=fuzzer-no-link does, in a form that goes with the precompiled headers.
        target_compile_options(nefsim_${folder} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
    endforeach()
endif()
