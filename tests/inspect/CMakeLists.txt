add_suites()
add_script(hunt ${examples_dir} ${PROJECT_BINARY_DIR}/tests/tml)
