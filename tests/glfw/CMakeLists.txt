if(COMMAND add_display_suite) # from ../gl, if there is a virtual display
    add_display_suite(glfw test_glfw.c retick::glfw)
endif()
