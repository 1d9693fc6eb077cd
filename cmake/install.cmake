# What `cmake --install` copies. For a wheel, python/CMakeLists.txt installs the program.
include(GNUInstallDirs)

if(SKBUILD)
    set(share ${SKBUILD_DATA_DIR}/share)
else()
    set(share ${CMAKE_INSTALL_DATADIR})
    install(TARGETS nefsim)
    include(cmake/debian_package.cmake)
endif()

install(FILES scripts/completion.sh DESTINATION ${share}/bash-completion/completions RENAME nefsim)
# These lie together as in the checkout, so that the manual's links to the examples and the schema hold.
install(FILES README.md DESTINATION ${share}/nefsim)
install(DIRECTORY docs models schemas DESTINATION ${share}/nefsim PATTERN "*.h5*" EXCLUDE)
