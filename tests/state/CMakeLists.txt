add_suites()

add_library(compiles OBJECT must_not_compile.c)
target_link_libraries(compiles PRIVATE retick::retick)

# RTK_TYPE works differently in each of these, so each that is installed is tried.
foreach(compiler gcc clang g++ clang++)
    string(REPLACE "+" "x" name ${compiler})
    find_program(RETICK_TEST_${name} ${compiler})
    set(flags -std=c11)
    if(name MATCHES xx)
        set(flags -std=c++17 -x c++)
    endif()
    if(RETICK_TEST_${name})
        foreach(script must_not_compile left_out)
            add_check(${script}_${name} bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${RETICK_TEST_${name}} ${flags})
        endforeach()
        if(name MATCHES xx)
            add_check(cplusplus_${name} bash -c [["$0" -std=c++17 -Wall -Wextra -Wpedantic -Werror -I"$1" "$2" -o "$3" && "$3"]]
                ${RETICK_TEST_${name}} ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/cplusplus.cpp
                ${CMAKE_CURRENT_BINARY_DIR}/cplusplus_${name})
        endif()
    endif()
endforeach()

add_script(locales $<TARGET_FILE:test_numbers>)
