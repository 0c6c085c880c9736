add_suites()
add_script(shell_checks)
add_script(float_flags ${CMAKE_C_COMPILER})
