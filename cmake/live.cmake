# retick_live(TARGET) adds the program TARGET-live beside the executable TARGET. It runs the same game, and reloads
# it whenever a source of the project is saved. Retick's build and its installed package both use this file.
#
# The game is built once more, as a module, from copies of TARGET and of the project's static libraries that it
# links. So TARGET itself is built just as before, except that a rewindable library becomes position-independent.

cmake_policy(VERSION 3.21)

# Makes the target COPY from the sources of ORIGINAL, compiled in the same way but for a module, and quickly.
function(retick_live_copy original copy type)
    get_target_property(folder ${original} SOURCE_DIR)
    get_target_property(build_folder ${original} BINARY_DIR)
    get_target_property(listed ${original} SOURCES)
    set(sources "")
    foreach(source IN LISTS listed)
        if(IS_ABSOLUTE "${source}" OR source MATCHES "^\\$<")
            list(APPEND sources "${source}")
        elseif(EXISTS "${folder}/${source}")
            list(APPEND sources "${folder}/${source}")
        else()
            list(APPEND sources "${build_folder}/${source}")
        endif()
    endforeach()

    add_library(${copy} ${type} EXCLUDE_FROM_ALL ${sources})
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES)
        set_property(TARGET ${copy} PROPERTY ${property} "$<TARGET_PROPERTY:${original},${property}>")
    endforeach()
    foreach(property C_STANDARD C_EXTENSIONS CXX_STANDARD CXX_EXTENSIONS COMPILE_FLAGS LINK_FLAGS PRECOMPILE_HEADERS)
        get_property(value TARGET ${original} PROPERTY ${property})
        if(NOT "${value}" STREQUAL "")
            set_property(TARGET ${copy} PROPERTY ${property} "${value}")
        endif()
    endforeach()
    get_target_property(needed ${original} MANUALLY_ADDED_DEPENDENCIES)
    if(needed)
        add_dependencies(${copy} ${needed})
    endif()

    # The loader looks for main() by name. A library with gcc's unique symbols could never be closed.
    set_target_properties(${copy} PROPERTIES
        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET default CXX_VISIBILITY_PRESET default
        INTERPROCEDURAL_OPTIMIZATION OFF)
    target_compile_definitions(${copy} PRIVATE RTK_NO_LANES=)
    target_compile_options(${copy} PRIVATE -fno-semantic-interposition $<$<NOT:$<CONFIG:Debug>>:-O1>
        $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
endfunction()

# Has COPY link what ORIGINAL links, with copies in place of the libraries that a module cannot take.
function(retick_live_link original copy module)
    get_property(libraries TARGET ${original} PROPERTY LINK_LIBRARIES)
    get_property(passed_on TARGET ${original} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(FILTER passed_on EXCLUDE REGEX "^\\$<LINK_ONLY:")
    list(APPEND libraries ${passed_on})
    list(FILTER libraries EXCLUDE REGEX "^::@") # CMake's own marks of the folder that has named a library

    foreach(library IN LISTS libraries)
        if(TARGET "${library}")
            foreach(property ALIASED_TARGET TYPE IMPORTED POSITION_INDEPENDENT_CODE RETICK_REWINDABLE)
                get_target_property(its_${property} ${library} ${property})
            endforeach()
            if(its_ALIASED_TARGET)
                set(library ${its_ALIASED_TARGET})
            endif()
            if(its_RETICK_REWINDABLE) # It is converted once, for both the program and the module.
                set_property(TARGET ${library} PROPERTY POSITION_INDEPENDENT_CODE ON)
            elseif(its_TYPE MATCHES "STATIC|OBJECT" AND NOT its_IMPORTED AND NOT its_POSITION_INDEPENDENT_CODE)
                if(NOT TARGET ${module}-${library})
                    string(REPLACE _LIBRARY "" type ${its_TYPE})
                    retick_live_copy(${library} ${module}-${library} ${type})
                    retick_live_link(${library} ${module}-${library} ${module})
                endif()
                set(library ${module}-${library})
            endif()
        endif()
        target_link_libraries(${copy} PUBLIC "${library}")
    endforeach()
endfunction()

function(retick_live_add target)
    set(module ${target}-live-code)
    retick_live_copy(${target} ${module} MODULE)
    retick_live_link(${target} ${module} ${module})
    # As in a program, the game's own names come before those of other libraries.
    target_link_options(${module} PRIVATE LINKER:-Bsymbolic "$<TARGET_PROPERTY:${target},LINK_OPTIONS>")
    target_link_directories(${module} PRIVATE "$<TARGET_PROPERTY:${target},LINK_DIRECTORIES>")
    target_link_options(${target}-live PRIVATE "$<FILTER:$<TARGET_PROPERTY:${target},LINK_OPTIONS>,INCLUDE,^-fsanitize>")

    # A game may look for its files beside its program.
    set_target_properties(${target}-live PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:${target}>")

    get_target_property(sources ${module} SOURCES)
    list(FILTER sources EXCLUDE REGEX "^\\$<")
    set(main ${CMAKE_CURRENT_BINARY_DIR}/${target}-live-$<CONFIG>.c)
    if(NOT CMAKE_C_COMPILER_LOADED OR (CMAKE_CXX_COMPILER_LOADED AND sources MATCHES "\\.(cc|cpp|cxx)(;|$)"))
        # The C++ library is loaded before the game. Otherwise it binds to the game's templates, and keeps it loaded.
        string(APPEND main pp)
        target_link_options(${target}-live PRIVATE LINKER:--no-as-needed)
        if(TARGET retick-operators) # It calls the new and delete of the program, and not those of the module.
            target_link_libraries(${target}-live PRIVATE retick-operators retick::retick ${CMAKE_DL_LIBS})
            target_link_options(${target}-live PRIVATE
                LINKER:--undefined=rtk_operators_add,--export-dynamic-symbol=rtk_operators_libraries)
        endif()
    endif()
    list(JOIN sources "\", \"" sources)
    target_sources(${target}-live PRIVATE ${main})
    file(GENERATE OUTPUT ${main} CONTENT "\
#ifdef __cplusplus
extern \"C\"
#endif
int rtk_live_run_command(const char *const *, const char *const *, const char *, int, char **);
int main(int argc, char **argv) {
    const char *const command[] = {\"${CMAKE_COMMAND}\", \"--build\", \"${CMAKE_BINARY_DIR}\", \"--config=$<IF:$<BOOL:$<CONFIG>>,$<CONFIG>,None>\",
                                   \"--target\", \"${module}\", 0};
    const char *const watched[] = {\"${PROJECT_SOURCE_DIR}\", \"${sources}\", 0};
    return rtk_live_run_command(command, watched, \"$<TARGET_FILE:${module}>\", argc, argv);
}
")
endfunction()

function(retick_live target)
    if(NOT TARGET retick::live)
        message(STATUS "There is no ${target}-live: live reload needs Linux, and a Retick that is built with RETICK_LIVE")
        return()
    endif()
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL EXECUTABLE)
        message(FATAL_ERROR "retick_live(${target}) needs an executable")
    endif()

    add_executable(${target}-live)
    target_link_libraries(${target}-live PRIVATE retick::live)
    set_target_properties(${target}-live PROPERTIES C_VISIBILITY_PRESET default CXX_VISIBILITY_PRESET default) # for main()
    # By the end of this folder the target has all its sources and libraries.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL retick_live_add [[${target}]])")
endfunction()
