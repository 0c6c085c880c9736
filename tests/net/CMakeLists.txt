add_suites()

add_executable(maze maze.c)
target_link_libraries(maze PRIVATE retick::retick)
add_script(match ${examples_dir} ${CMAKE_CURRENT_BINARY_DIR})
