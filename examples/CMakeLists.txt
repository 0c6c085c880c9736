# An example's rules need no SDL, so that tests and cross builds can use them.
set(world_examples boids pasture pong)

if(TARGET retick-sdl3)
    set(runner retick::sdl3)
elseif(TARGET retick-sdl2)
    set(runner retick::sdl2)
endif()

foreach(name ${world_examples})
    add_library(${name}-rules STATIC ${name}/rules.c)
    target_include_directories(${name}-rules INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name}-rules PUBLIC retick::retick)
    add_executable(${name} ${name}/main.c)
    target_link_libraries(${name} PRIVATE ${name}-rules ${runner})
endforeach()

if(TARGET retick-tml)
    foreach(name jump cards)
        add_executable(${name} ${name}.c)
        target_link_libraries(${name} PRIVATE retick::tml)
    endforeach()
endif()
