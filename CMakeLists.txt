cmake_minimum_required(VERSION 3.21)
project(retick VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Deterministic parallel simulation with rewind")

include(GNUInstallDirs)

set(RETICK_SDL2 AUTO CACHE STRING "Build the SDL2 runner and tml.h: ON, OFF, or AUTO if SDL2 is found")
set(RETICK_SDL3 AUTO CACHE STRING "Build the SDL3 runner: ON, OFF, or AUTO if SDL3 is found")
set(RETICK_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO if cmocka is found")
option(RETICK_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(RETICK_BENCHMARKS "Build the benchmarks, which need EnTT and OpenMP" OFF)
option(RETICK_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(RETICK_WERROR "Treat warnings in the library as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/libraries.cmake)

if(RETICK_INSTALL)
    include(cmake/install.cmake)
endif()
if(RETICK_EXAMPLES)
    add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL AND RETICK_EXAMPLES AND RETICK_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(RETICK_BENCHMARKS)
    add_subdirectory(bench)
endif()
