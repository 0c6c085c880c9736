add_library(shooter-rules STATIC shooter/shooter.c)
target_link_libraries(shooter-rules PUBLIC retick::retick)
add_suite(games test_games.c pasture-rules shooter-rules)
add_suite(swarm test_swarm.c swarm-rules)
add_script(examples ${examples_dir})

add_executable(soak soak.c)
target_link_libraries(soak PRIVATE swarm-rules)
add_check(soak soak 30 2 1)

if(TARGET aquarium)
    add_script(aquarium $<TARGET_FILE:aquarium>)
endif()

if(TARGET platformer)
    add_script(platformer $<TARGET_FILE:platformer>)
    add_suite(platformer_rewind test_platformer.c platformer-rules retick::sdl2)
    target_sources(test_platformer_rewind PRIVATE ${PROJECT_SOURCE_DIR}/examples/platformer/rewind.c)
endif()
