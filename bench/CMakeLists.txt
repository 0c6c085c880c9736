enable_language(CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(RETICK_ENTT_DIR entt/entt.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp scenes/*.c)
add_executable(bench ${sources})
target_compile_features(bench PRIVATE cxx_std_20)
# The C files are built as a game is. Only the peers, which are the C++, get all that this processor has.
target_compile_options(bench PRIVATE $<$<COMPILE_LANGUAGE:C>:-O2> "$<$<COMPILE_LANGUAGE:CXX>:-O3;-march=native>")
target_include_directories(bench SYSTEM PRIVATE ${RETICK_ENTT_DIR})
target_link_libraries(bench PRIVATE retick::retick retick::xxhash pong-rules OpenMP::OpenMP_CXX)

# Lua, and a copy of Chipmunk whose allocator bench/heap.c can switch.
find_package(Lua 5.4 EXACT REQUIRED)
find_library(RETICK_CHIPMUNK_LIBRARY libchipmunk.a REQUIRED)
set(chipmunk ${CMAKE_CURRENT_BINARY_DIR}/libbench_chipmunk.a)
add_custom_command(OUTPUT ${chipmunk} DEPENDS ${RETICK_CHIPMUNK_LIBRARY}
    COMMAND ${CMAKE_OBJCOPY} --redefine-sym calloc=bench_calloc --redefine-sym realloc=bench_realloc
            --redefine-sym free=bench_free --redefine-sym puts=bench_print --redefine-sym __printf_chk=bench_printf
            ${RETICK_CHIPMUNK_LIBRARY} ${chipmunk})
target_sources(bench PRIVATE ${chipmunk})
target_include_directories(bench SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(bench PRIVATE ${chipmunk} ${LUA_LIBRARIES})

add_executable(sweep-game programs/sweep_game.c)
target_compile_definitions(sweep-game PRIVATE _GNU_SOURCE)
target_compile_options(sweep-game PRIVATE -O2)
target_link_libraries(sweep-game PRIVATE retick::retick)
add_dependencies(bench sweep-game)
set_source_files_properties(sweep.c PROPERTIES
    COMPILE_DEFINITIONS "SWEEP_GAME=\"$<TARGET_FILE:sweep-game>\";SWEEP_HAS_MPI=$<BOOL:${RETICK_MPI}>")
