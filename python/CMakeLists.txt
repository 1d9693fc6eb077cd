find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(pybind11 2.12 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS module/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE nefsim_run nefsim_stats)
# The bindings are slow to optimise, and the work is done elsewhere.
set_source_files_properties(module/bindings.cpp module/statistics.cpp PROPERTIES COMPILE_OPTIONS -O1)

if(SKBUILD)
    install(TARGETS _core DESTINATION nefsim)
    # From there the program finds the libraries of a self-contained wheel, wherever pip puts the command.
    install(TARGETS nefsim DESTINATION nefsim/bin)
    install(FILES nefsim_command.py DESTINATION .)
endif()
