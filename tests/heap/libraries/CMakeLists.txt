# A project outside Retick's own, which tests/package/rewindable.sh builds.
cmake_minimum_required(VERSION 3.21)
project(libraries C CXX)
set(CMAKE_CXX_STANDARD 17 CACHE STRING "")
find_package(retick REQUIRED)

add_library(ledger STATIC ledger.c)
add_library(roster STATIC roster.cpp)
add_library(people::roster ALIAS roster)
retick_rewindable(ledger)
retick_rewindable(people::roster GLOBALS people)

add_executable(both both.cpp)
target_link_libraries(both PRIVATE ledger people::roster)

add_executable(plain both.cpp ledger.c roster.cpp)
target_compile_definitions(plain PRIVATE PLAIN)
target_link_libraries(plain PRIVATE retick::retick)
