find_package(Catch2 REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2)

# One program for each folder of lib that has tests.
foreach(folder support expr types model ir builder passes target plan codegen device results run)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    if(sources)
        add_executable(test_${folder} ${sources})
        target_link_libraries(test_${folder} PRIVATE test_main nefsim_${folder})
        if(folder MATCHES "plan|codegen")
            target_link_libraries(test_${folder} PRIVATE nefsim_lower)
        endif()
        target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
        target_compile_definitions(test_${folder} PRIVATE NEFSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
        # Catch2's macros are slow to optimise, and the work is done in the libraries.
        target_compile_options(test_${folder} PRIVATE -O0)
        use_common_headers(test_${folder})
        add_test(NAME ${folder} COMMAND test_${folder})
    endif()
endforeach()
target_compile_options(test_main PRIVATE -O0)

# Rewrites docs/reference/types.md and the schema, through the tests that otherwise compare them with the registry.
add_custom_target(
    generate
    COMMAND ${CMAKE_COMMAND} -E env NEFSIM_GENERATE=1 $<TARGET_FILE:test_types> "[generated]"
    COMMAND ${CMAKE_COMMAND} -E env NEFSIM_GENERATE=1 $<TARGET_FILE:test_model> "[generated]"
    VERBATIM)

add_subdirectory(fuzz)

# The program, with the folders that use the writer's thread compiled for ThreadSanitizer.
if(NOT NEFSIM_SANITIZE)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../lib/run/*.cpp ../lib/results/*.cpp ../lib/sweep/crew.cpp
         ../lib/support/threads.cpp)
    add_executable(nefsim_tsan EXCLUDE_FROM_ALL ${sources})
    set_source_files_properties(../lib/sweep/crew.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    # The other objects come last, so that the linker takes the instrumented copy of each inline function.
    target_link_libraries(nefsim_tsan PRIVATE $<TARGET_OBJECTS:nefsim> $<TARGET_PROPERTY:nefsim,LINK_LIBRARIES>)
    add_dependencies(nefsim_tsan nefsim)
    target_compile_options(nefsim_tsan PRIVATE -fsanitize=thread -O0 -g1)
    target_link_options(nefsim_tsan PRIVATE -fsanitize=thread)
    set_target_properties(nefsim_tsan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
