add_suites()
add_script(files ${examples_dir} $<TARGET_FILE:retick-tool>)

# Three builds of one game, in one program.
foreach(edition 1 2 3)
    add_library(edition${edition} OBJECT edition.c)
    target_compile_definitions(edition${edition} PRIVATE EDITION=${edition})
    target_link_libraries(edition${edition} PRIVATE test-support)
    target_link_libraries(test_builds PRIVATE edition${edition})
endforeach()
