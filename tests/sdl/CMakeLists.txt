foreach(version 2 3)
    if(TARGET retick-sdl${version})
        add_suite(sdl${version} test_sdl.c retick::sdl${version})
        target_include_directories(test_sdl${version} SYSTEM PRIVATE ${RETICK_STB_DIR})
    endif()
endforeach()

if(TARGET retick-sdl3)
    add_executable(main_callbacks main_callbacks.c)
    target_link_libraries(main_callbacks PRIVATE retick::sdl3)
    add_check(main_callbacks main_callbacks)
endif()

add_subdirectory(../gl ../gl)
