# A project outside Retick's own, which uses the installed package.
cmake_minimum_required(VERSION 3.21)
project(user C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(retick 0.1 REQUIRED COMPONENTS sdl2 sdl3 tml)

add_executable(rewind_c rewind.c)
configure_file(rewind.c rewind.cpp COPYONLY)
add_executable(rewind_cpp ${PROJECT_BINARY_DIR}/rewind.cpp)
target_link_libraries(rewind_c retick::retick)
target_link_libraries(rewind_cpp retick::retick)

foreach(sdl sdl2 sdl3)
    add_executable(pong_${sdl} ../../examples/pong/main.c ../../examples/pong/rules.c)
    target_link_libraries(pong_${sdl} retick::${sdl})
endforeach()

add_executable(tml_contract ../tml_contract.c)
target_link_libraries(tml_contract retick::tml)
