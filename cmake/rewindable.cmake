# retick_rewindable(TARGET [GLOBALS NAME] [ACCEPT NAMES...]) makes the memory and the variables of a static library
# rewind. Whatever links TARGET gets an rtk_globals, called TARGET_globals unless NAME is given, for rtk_heap_adopt().
# Retick's build and its installed package both use this file.
#
# The library itself is built just as before. rewindable/convert.cmake then makes one object of it, which comes before
# it on the link line, so that the linker takes nothing from the original.

cmake_policy(VERSION 3.21)

# Gives the path of one of GNU binutils, for the compiler's target. CMake's own choices may be LLVM's.
function(retick_rewindable_find tool language result)
    set(compiler ${CMAKE_${language}_COMPILER})
    if(CMAKE_${language}_COMPILER_TARGET)
        list(APPEND compiler --target=${CMAKE_${language}_COMPILER_TARGET})
    endif()
    execute_process(COMMAND ${compiler} -print-prog-name=${tool} OUTPUT_VARIABLE named OUTPUT_STRIP_TRAILING_WHITESPACE)
    cmake_path(GET named PARENT_PATH folder)
    find_program(RETICK_${result} ${tool} HINTS "${folder}")
    mark_as_advanced(RETICK_${result})
    if(NOT EXISTS "${RETICK_${result}}")
        message(FATAL_ERROR "retick_rewindable() needs ${tool}, of GNU binutils. Install it, or set RETICK_${result} to its path")
    endif()
endfunction()

function(retick_rewindable_check_imported target)
    get_property(configurations TARGET ${target} PROPERTY IMPORTED_CONFIGURATIONS)
    list(TRANSFORM configurations PREPEND _)
    foreach(suffix "" ${configurations})
        string(TOUPPER "IMPORTED_LOCATION${suffix}" property)
        get_property(archive TARGET ${target} PROPERTY ${property})
        if(EXISTS "${archive}") # One that is yet to be built is checked then.
            retick_check_archive(${target} "${archive}" "${RETICK_READELF}")
        endif()
    endforeach()
endfunction()

# Link-time optimisation would leave no machine code to convert.
function(retick_rewindable_drop_lto target)
    foreach(configuration "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
        string(TOUPPER "INTERPROCEDURAL_OPTIMIZATION_${configuration}" property)
        string(REGEX REPLACE "_$" "" property ${property})
        set_property(TARGET ${target} PROPERTY ${property} OFF)
    endforeach()
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-fno-lto>)
endfunction()

# Makes the static library HELPER from a copy of a file of rewindable/, whose extension chooses the language.
function(retick_rewindable_add_helper helper source copy)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rewindable/${source} ${copy} COPYONLY)
    add_library(${helper} STATIC EXCLUDE_FROM_ALL ${copy})
    target_include_directories(${helper} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rewindable)
    set_target_properties(${helper} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    retick_rewindable_drop_lto(${helper})
endfunction()

# Has all that links the target LINK take operators.cpp, if its library is in C++.
function(retick_rewindable_add_operators link)
    if(NOT TARGET retick-operators)
        retick_rewindable_add_helper(retick-operators operators.cpp ${CMAKE_CURRENT_BINARY_DIR}/retick-operators.cpp)
        set_target_properties(retick-operators PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET default)
        target_compile_options(retick-operators PRIVATE -fexceptions -fasynchronous-unwind-tables -fsized-deallocation)
        target_link_libraries(retick-operators PRIVATE retick::retick)
    endif()
    # By its file, so that a C program is not linked as C++.
    add_dependencies(${link} retick-operators)
    target_link_libraries(${link} INTERFACE $<TARGET_FILE:retick-operators> ${CMAKE_DL_LIBS})
endfunction()

# Has all that links TARGET link the object that the target MAKER leaves in FOLDER.
function(retick_rewindable_pass_on target maker folder)
    add_library(${maker}-object OBJECT IMPORTED GLOBAL)
    set_property(TARGET ${maker}-object PROPERTY IMPORTED_OBJECTS ${folder}/rewindable${CMAKE_BUILD_TYPE}.o)
    foreach(configuration ${CMAKE_CONFIGURATION_TYPES})
        string(TOUPPER ${configuration} suffix)
        set_property(TARGET ${maker}-object APPEND PROPERTY IMPORTED_CONFIGURATIONS ${suffix})
        set_property(TARGET ${maker}-object PROPERTY IMPORTED_OBJECTS_${suffix} ${folder}/rewindable${configuration}.o)
    endforeach()

    add_library(${maker}-link INTERFACE IMPORTED GLOBAL)
    add_dependencies(${maker}-link ${maker})
    target_link_libraries(${maker}-link INTERFACE $<TARGET_OBJECTS:${maker}-object>)
    if(CMAKE_CXX_COMPILER_LOADED)
        retick_rewindable_add_operators(${maker}-link)
    endif()
    target_link_libraries(${maker}-link INTERFACE retick::retick)
    # gcc's unique symbols would not give way to the library's copy of an inline variable.
    target_compile_options(${maker}-link INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<BUILD_INTERFACE:${maker}-link>)
    set_property(TARGET ${target} PROPERTY RETICK_REWINDABLE ON)
endfunction()

function(retick_rewindable_check target)
    if(NOT TARGET ${target})
        message(FATAL_ERROR "retick_rewindable(${target}) needs a target. Make a file into one with add_library(... STATIC IMPORTED)")
    endif()
    foreach(property TYPE RETICK_REWINDABLE)
        get_target_property(its_${property} ${target} ${property})
    endforeach()
    get_target_property(has_heaps retick::retick RETICK_HEAP)

    if(NOT its_TYPE MATCHES "^(STATIC|UNKNOWN)_LIBRARY$")
        message(FATAL_ERROR "retick_rewindable(${target}) needs a static library, and this target's type is ${its_TYPE}")
    elseif(its_RETICK_REWINDABLE)
        message(FATAL_ERROR "retick_rewindable(${target}) was called twice")
    elseif(NOT has_heaps)
        message(FATAL_ERROR "retick_rewindable(${target}) needs a Retick that is built with RETICK_HEAP")
    elseif(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
        message(FATAL_ERROR "retick_rewindable(${target}) needs ELF objects, as on Linux, and this toolchain makes none. "
            "Give the library rtk_heap_malloc() through a hook or a macro, and its variables with RTK_GLOBALS()")
    endif()
endfunction()

function(retick_rewindable target)
    cmake_parse_arguments(PARSE_ARGV 1 given "" GLOBALS ACCEPT)
    if(given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "retick_rewindable(${target}) takes GLOBALS and ACCEPT, and not ${given_UNPARSED_ARGUMENTS}")
    endif()
    retick_rewindable_check(${target})
    set(scripts ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rewindable)
    include(${scripts}/archive.cmake)

    set(language C)
    set(extension c)
    if(NOT CMAKE_C_COMPILER_LOADED)
        set(language CXX)
        set(extension cpp)
    endif()
    retick_rewindable_find(ld.bfd ${language} LD)
    retick_rewindable_find(objcopy ${language} OBJCOPY)
    retick_rewindable_find(readelf ${language} READELF)

    if(NOT given_GLOBALS)
        string(REGEX REPLACE ".*::" "" given_GLOBALS ${target}_globals)
    endif()
    string(MAKE_C_IDENTIFIER ${given_GLOBALS} globals)
    string(REPLACE :: - maker ${target}-rewindable)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${maker}.dir)

    get_target_property(original ${target} ALIASED_TARGET)
    if(NOT original)
        set(original ${target})
    endif()
    get_target_property(is_imported ${original} IMPORTED)
    if(is_imported)
        retick_rewindable_check_imported(${original})
    else()
        retick_rewindable_drop_lto(${original})
        # operators.cpp must find the library on the stack.
        target_compile_options(${original} PRIVATE
            "$<$<COMPILE_LANGUAGE:CXX>:-fno-optimize-sibling-calls;-fasynchronous-unwind-tables>")
    endif()

    retick_rewindable_add_helper(${maker}-shim shim.c ${folder}/shim.${extension})
    target_compile_definitions(${maker}-shim PRIVATE GLOBALS=${globals} LIBRARY="${target}"
        "ACCEPTS_OPERATORS=$<IN_LIST:operators,${given_ACCEPT}>")
    target_link_libraries(${maker}-shim PRIVATE retick::retick)
    set(inputs $<TARGET_FILE:${original}> $<TARGET_FILE:${maker}-shim>)
    set(strings "")
    if(CMAKE_CXX_COMPILER_LOADED)
        retick_rewindable_add_helper(${maker}-strings strings.cpp ${folder}/strings.cpp)
        set(strings $<TARGET_FILE:${maker}-strings>)
    endif()

    set(object ${folder}/rewindable$<CONFIG>.o)
    list(JOIN given_ACCEPT , accepted)
    file(GLOB steps ${scripts}/*.cmake ${scripts}/*.ld)
    add_custom_command(OUTPUT ${object} DEPENDS ${original} ${inputs} ${strings} ${steps} VERBATIM
        COMMENT "Making ${target} rewindable"
        COMMAND ${CMAKE_COMMAND} -DLIBRARY=${target} -DARCHIVE=$<TARGET_FILE:${original}> -DSHIM=$<TARGET_FILE:${maker}-shim>
            -DSTRINGS=${strings} -DOBJECT=${object} -DACCEPTED=${accepted}
            -DLD=${RETICK_LD} -DOBJCOPY=${RETICK_OBJCOPY} -DREADELF=${RETICK_READELF} -P ${scripts}/convert.cmake)
    add_custom_target(${maker} DEPENDS ${object})
    retick_rewindable_pass_on(${original} ${maker} ${folder})
endfunction()
