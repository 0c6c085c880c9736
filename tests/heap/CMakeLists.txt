add_suites()

# The C compiler's driver compiles the C++, so that it gets this build's flags and sanitizers.
set_source_files_properties(containers.cpp PROPERTIES LANGUAGE C
    COMPILE_OPTIONS "-xc++;-std=c++17;-O0;-Wall;-Wextra;-Werror;-fno-sanitize=vptr")
foreach(mode exceptions no-exceptions)
    add_executable(containers_${mode} containers.cpp)
    target_compile_options(containers_${mode} PRIVATE -f${mode})
    target_link_libraries(containers_${mode} PRIVATE retick::retick stdc++)
    add_check(containers_${mode} containers_${mode})
endforeach()

# This cannot be linked beside ThreadSanitizer, or without the sanitizer's own library.
include(CheckLinkerFlag)
set(CMAKE_REQUIRED_FLAGS -fsanitize=address)
check_linker_flag(C -fsanitize=address RETICK_HAS_ASAN)
unset(CMAKE_REQUIRED_FLAGS)
if(RETICK_HAS_ASAN)
    add_executable(sanitized sanitized.c)
    target_compile_options(sanitized PRIVATE -fsanitize=address)
    target_link_libraries(sanitized PRIVATE retick::retick -fsanitize=address)
    add_script(sanitized $<TARGET_FILE:sanitized>)
endif()

target_compile_definitions(test_heap_files PRIVATE TOOL="$<TARGET_FILE:retick-tool>")
add_dependencies(test_heap_files retick-tool)

add_library(ledger STATIC libraries/ledger.c)
retick_rewindable(ledger)
target_link_libraries(test_adopting PRIVATE ledger)
