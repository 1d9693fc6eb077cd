# One static library a folder. A folder uses only those listed before it.
function(nefsim_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    add_library(nefsim_${name} STATIC ${sources})
    target_link_libraries(nefsim_${name} PUBLIC ${ARGN})
    use_common_headers(nefsim_${name})
endfunction()

nefsim_library(support fmt::fmt hdf5::hdf5 hdf5::hdf5_hl OpenMP::OpenMP_CXX Threads::Threads)
nefsim_library(numerics nefsim_support Eigen3::Eigen Boost::boost PkgConfig::LINEAR_ALGEBRA ${CMAKE_DL_LIBS})
nefsim_library(expr nefsim_support)
target_link_libraries(nefsim_expr PRIVATE nefsim_numerics)
nefsim_library(ir nefsim_expr)
nefsim_library(types nefsim_ir nefsim_numerics)
nefsim_library(model nefsim_types Iconv::Iconv nlohmann_json::nlohmann_json)
nefsim_library(builder nefsim_model)
nefsim_library(passes nefsim_ir)
nefsim_library(target nefsim_support nlohmann_json::nlohmann_json)
nefsim_library(plan nefsim_ir nefsim_target Boost::boost)
nefsim_library(codegen nefsim_plan)
nefsim_library(lower nefsim_codegen)
nefsim_library(device nefsim_target OpenCL::OpenCL)
nefsim_library(results nefsim_support nlohmann_json::nlohmann_json)
nefsim_library(stats nefsim_results nefsim_model)
nefsim_library(plot nefsim_stats Boost::boost PkgConfig::CAIRO)
nefsim_library(checkpoint nefsim_plan nefsim_types)
nefsim_library(run nefsim_checkpoint nefsim_builder nefsim_passes nefsim_lower nefsim_device nefsim_results)
nefsim_library(sweep nefsim_run nefsim_stats)
nefsim_library(fit nefsim_sweep)

target_include_directories(nefsim_support PUBLIC ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR})

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/schemas/*.json ${PROJECT_SOURCE_DIR}/lib/target/*.json)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
    OUTPUT embedded_files.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}" -DVERSION=${PROJECT_VERSION}
            -DOUTPUT=embedded_files.cpp -P ${PROJECT_SOURCE_DIR}/lib/support/embed.cmake
    DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/lib/support/embed.cmake
    VERBATIM)
target_sources(nefsim_support PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)

# The first changes with every kernel. nefsim_tsan replaces the others' objects.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp support/threads.cpp sweep/crew.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
