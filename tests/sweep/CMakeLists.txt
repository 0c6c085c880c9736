add_suites()

add_executable(trial-game trial_game.c)
target_compile_definitions(trial-game PRIVATE _GNU_SOURCE)
target_link_libraries(trial-game PRIVATE retick::retick)
string(REGEX MATCH "sanitize|coverage" instrumentation "${CMAKE_C_FLAGS}")
add_script(sweeps $<TARGET_FILE:trial-game> ${examples_dir} ${instrumentation})
add_script(findings $<TARGET_FILE:trial-game>)
