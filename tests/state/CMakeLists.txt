add_suites()

add_script(must_not_compile ${CMAKE_C_COMPILER})
add_library(compiles OBJECT must_not_compile.c)
target_link_libraries(compiles PRIVATE retick::retick)
