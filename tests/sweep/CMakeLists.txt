add_suites()
