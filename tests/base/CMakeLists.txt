add_suites()
add_script(shell_checks)
