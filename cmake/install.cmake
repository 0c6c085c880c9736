# Headers, libraries, the CMake package and the .pc files. All of it can be moved after installing.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/retick)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# One export for each library, so that using one does not require the others' dependencies.
foreach(library ${RETICK_LIBRARIES})
    install(TARGETS ${library} EXPORT ${library}-targets)
    install(EXPORT ${library}-targets NAMESPACE retick:: DESTINATION ${package_dir})
endforeach()

configure_file(cmake/retick-config.cmake.in retick-config.cmake @ONLY)
write_basic_package_version_file(retick-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/retick-config.cmake ${PROJECT_BINARY_DIR}/retick-config-version.cmake
        DESTINATION ${package_dir})

function(retick_install_pc name requires cflags libs)
    if(TARGET ${name})
        file(RELATIVE_PATH includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
        configure_file(cmake/retick.pc.in ${name}.pc @ONLY)
        install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
    endif()
endfunction()

list(JOIN RETICK_FLOAT_FLAGS " " float_flags)
list(TRANSFORM RETICK_DEPENDENCIES PREPEND -l OUTPUT_VARIABLE link_flags)
list(JOIN link_flags " " link_flags)
retick_install_pc(retick "" "-I\${includedir} ${float_flags}" "${link_flags} -pthread -lm")
retick_install_pc(retick-sdl2 "retick sdl2" "-DRTK_SDL=2" "")
retick_install_pc(retick-sdl3 "retick sdl3" "-DRTK_SDL=3" "")
retick_install_pc(retick-tml "retick sdl2" "-DRTK_SDL=2 -I\${includedir}/tml" "")
