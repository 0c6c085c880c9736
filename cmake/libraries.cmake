# The libraries: retick, retick-sdl2, retick-sdl3 and retick-tml.

# These reach the user's code too, since updates are compiled there. The first keeps results the same
# on every target. The others change no result, and let loops with branches or sqrtf vectorise.
set(RETICK_FLOAT_FLAGS -ffp-contract=off -fno-trapping-math -fno-math-errno)

set(THREADS_PREFER_PTHREAD_FLAG ON)
if(NOT WIN32 AND NOT EMSCRIPTEN)
    find_package(Threads REQUIRED)
    set(RETICK_SYSTEM_LIBRARIES Threads::Threads m)
endif()

find_path(RETICK_XXHASH_DIR xxhash.h REQUIRED)

# Sets RETICK_<name>_DIR and RETICK_<name>_LIBRARY.
function(retick_find name header option)
    find_path(RETICK_${name}_DIR ${header})
    find_library(RETICK_${name}_LIBRARY ${name})
    if(NOT RETICK_${name}_DIR OR NOT RETICK_${name}_LIBRARY)
        message(FATAL_ERROR "${name} was not found. Install it (lib${name}-dev on Debian), or pass -D${option}=OFF")
    endif()
endfunction()

if(RETICK_RECORDING)
    retick_find(zstd zstd.h RETICK_RECORDING)
    list(APPEND RETICK_DEPENDENCIES zstd)
else()
    set(RETICK_NET OFF)
endif()
if(RETICK_NET)
    retick_find(enet enet/enet.h RETICK_NET)
    retick_find(sodium sodium.h RETICK_NET)
    list(APPEND RETICK_DEPENDENCIES enet sodium)
endif()

function(retick_configure_sources target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64
        RTK_HAS_RECORDING=$<BOOL:${RETICK_RECORDING}> RTK_HAS_NET=$<BOOL:${RETICK_NET}>)
    target_compile_options(${target} PRIVATE ${RETICK_FLOAT_FLAGS}
        -Wall -Wextra -Wconversion -Wshadow -Wpedantic -Wstrict-prototypes -Wmissing-prototypes -Wvla
        $<$<BOOL:${RETICK_WERROR}>:-Werror>)
endfunction()

function(retick_add_library target export_name)
    add_library(${target} ${ARGN})
    add_library(retick::${export_name} ALIAS ${target})
    retick_configure_sources(${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name}
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    set(RETICK_LIBRARIES ${RETICK_LIBRARIES} ${target} PARENT_SCOPE)
endfunction()

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/sdl/[^/]*$")
if(NOT RETICK_RECORDING)
    list(FILTER core_sources EXCLUDE REGEX "/src/(recording/[^/]*|state/image.c)$")
endif()
if(NOT RETICK_NET)
    list(FILTER core_sources EXCLUDE REGEX "/src/net/[^/]*$")
endif()
add_library(retick-objects OBJECT ${core_sources})
retick_configure_sources(retick-objects)
target_include_directories(retick-objects SYSTEM PRIVATE ${RETICK_XXHASH_DIR})

retick_add_library(retick retick $<TARGET_OBJECTS:retick-objects>)
target_include_directories(retick INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

target_compile_options(retick INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:${RETICK_FLOAT_FLAGS}>")
target_link_libraries(retick PUBLIC ${RETICK_SYSTEM_LIBRARIES})
foreach(name ${RETICK_DEPENDENCIES})
    target_include_directories(retick-objects SYSTEM PRIVATE ${RETICK_${name}_DIR})
    target_link_libraries(retick PRIVATE $<BUILD_INTERFACE:${RETICK_${name}_LIBRARY}> $<INSTALL_INTERFACE:${name}>)
endforeach()

# A shared retick exports only its API, so the libraries above it take a hidden copy of the internals
# that they use. That is safe because the library has no global state.
if(BUILD_SHARED_LIBS)
    add_library(retick-internals STATIC $<TARGET_OBJECTS:retick-objects>)
    target_link_libraries(retick-internals PUBLIC ${RETICK_SYSTEM_LIBRARIES})
    foreach(name ${RETICK_DEPENDENCIES})
        target_link_libraries(retick-internals PUBLIC ${RETICK_${name}_LIBRARY})
    endforeach()
endif()

function(retick_link_sdl target version)
    target_compile_definitions(${target} PUBLIC RTK_SDL=${version})
    target_include_directories(${target} SYSTEM PRIVATE ${RETICK_STB_DIR})
    target_link_libraries(${target} PUBLIC retick SDL${version}::SDL${version})
    if(BUILD_SHARED_LIBS)
        # A program that calls only this library has no entry of its own for retick or SDL.
        set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
        target_link_libraries(${target} PRIVATE retick-internals)
        target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
    endif()
endfunction()

set(drawing_sources src/sdl/painter.c src/sdl/png.c src/sdl/translate.c)
foreach(version 2 3)
    if(RETICK_SDL${version} STREQUAL AUTO)
        find_package(SDL${version} CONFIG QUIET)
    elseif(RETICK_SDL${version})
        find_package(SDL${version} CONFIG REQUIRED)
    endif()
    if(RETICK_SDL${version} AND TARGET SDL${version}::SDL${version})
        find_path(RETICK_STB_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
        retick_add_library(retick-sdl${version} sdl${version} src/sdl/platform.c src/sdl/audio.c src/sdl/pads.c
            ${drawing_sources})
        retick_link_sdl(retick-sdl${version} ${version})
    endif()
endforeach()

if(TARGET retick-sdl2)
    retick_add_library(retick-tml tml src/sdl/tml_loop.c src/sdl/tml_controls.c ${drawing_sources})
    retick_link_sdl(retick-tml 2)
    target_include_directories(retick-tml PUBLIC
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/tml> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tml>)
endif()
