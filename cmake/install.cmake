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

# `cpack` in the build folder makes a .tar.gz, and `cpack -G DEB` a Debian package.
if(PROJECT_IS_TOP_LEVEL)
    install(DIRECTORY starter DESTINATION ${CMAKE_INSTALL_DATADIR}/retick)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_CONTACT "The Retick authors")
    set(CPACK_PACKAGE_VENDOR "The Retick authors")
    set(CPACK_PACKAGE_FILE_NAME retick-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)

    set(CPACK_DEBIAN_PACKAGE_NAME libretick-dev)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(depends ${RETICK_DEPENDENCIES})
    foreach(sdl sdl2 sdl3)
        if(TARGET retick-${sdl})
            list(APPEND depends ${sdl})
        endif()
    endforeach()
    list(TRANSFORM depends REPLACE "(.+)" "lib\\1-dev")
    list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
    include(CPack)
endif()
