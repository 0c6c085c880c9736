# Makes OBJECT, a rewindable form of the static library ARCHIVE. retick_rewindable() runs this script when building.
#
# 1. Link all of the library into one object, with its variables side by side.
# 2. Link the shim to that, and define malloc and the like as the shim's functions.
# 3. Make those names local, so that the rest of the program keeps the system's.

cmake_minimum_required(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/archive.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hazards.cmake)

set(work ${OBJECT}.steps)

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Gives the names of those `symbols` whose type, binding and section match the patterns.
function(select_symbols result type binding section)
    set(found ${symbols})
    list(FILTER found INCLUDE REGEX " (${type}) +(${binding}) .* (${section}) [^ ]+$")
    list(TRANSFORM found REPLACE ".* " "")
    set(${result} ${found} PARENT_SCOPE)
endfunction()

# Gives the name of the shim's function that takes the place of SYMBOL, or nothing.
function(find_replacement symbol result)
    set(name "")
    if(symbol MATCHES "^(malloc|calloc|realloc|reallocarray|free|aligned_alloc|posix_memalign)$")
        set(name ${symbol})
    elseif(symbol MATCHES "^(__)?(strn?dup|v?asprintf(_chk)?)$")
        set(name ${CMAKE_MATCH_2})
    elseif(symbol STREQUAL memalign)
        set(name aligned_alloc)
    elseif(symbol MATCHES "^_Zn[wa][mj](RKSt9nothrow_t)?$")
        set(name new)
    elseif(symbol MATCHES "^_Zn[wa][mj]St11align_val_t(RKSt9nothrow_t)?$")
        set(name aligned_new)
    elseif(symbol MATCHES "^_Zd[la]Pv[mj]?(St11align_val_t)?(RKSt9nothrow_t)?$")
        set(name delete)
    elseif(symbol MATCHES "^free(_aligned)?_sized$")
        set(name free)
    elseif(symbol MATCHES "^(__cxa_)?atexit$")
        set(name do_nothing) # The heap is gone by then.
    elseif(symbol MATCHES "^__asan_((un)?register_(elf_)?globals|(before|after)_dynamic_init)$")
        set(name do_nothing) # Checkpoints copy the gaps between variables, which ASan would forbid.
    endif()
    set(${result} "${name}" PARENT_SCOPE)
endfunction()

# C++ has a copy of each template and inline function wherever it is used, and the linker keeps any one. But the
# library's copies allocate from the heap, so it keeps those to itself. Types and variables must still be one
# throughout the program, and the variable to keep is the library's.
function(sort_cxx_symbols private_result variables_result)
    select_symbols(private "FUNC|OBJECT" "WEAK|UNIQUE" "[0-9]+")
    list(FILTER private INCLUDE REGEX "^_Z")
    list(FILTER private EXCLUDE REGEX "^_ZT[IS]")

    # Only the library has the virtual table of a class whose functions it defines.
    select_symbols(functions FUNC GLOBAL "[0-9]+")
    set(tables ${private})
    list(FILTER tables INCLUDE REGEX "^_ZT[VT]")
    foreach(table IN LISTS tables)
        string(REGEX REPLACE "^_ZT." "" class ${table})
        string(REGEX REPLACE "^N(.*)E$" "\\1" class ${class})
        if(functions MATCHES "_ZNK?${class}")
            list(REMOVE_ITEM private ${table})
        endif()
    endforeach()

    string(REGEX MATCH "([0-9]+) rtk_shim_data(;|$)" ignored "${symbols}")
    select_symbols(variables OBJECT "WEAK|UNIQUE" ${CMAKE_MATCH_1})
    list(FILTER variables EXCLUDE REGEX "^_Z(GV)?Z?N?K?(St|9__gnu_cxx)")
    set(${private_result} ${private} PARENT_SCOPE)
    set(${variables_result} ${variables} PARENT_SCOPE)
endfunction()

# Runs objcopy on the joined object, with an option that takes a file of names.
function(change_symbols option)
    if(ARGN)
        list(JOIN ARGN "\n" names)
        file(WRITE ${work}/${option}.txt "${names}\n")
        run(${OBJCOPY} --${option}-symbols=${work}/${option}.txt ${work}/joined.o)
    endif()
endfunction()

retick_check_archive(${LIBRARY} ${ARCHIVE} ${READELF})
file(MAKE_DIRECTORY ${work})
run(${LD} -r -d --force-group-allocation -T ${CMAKE_CURRENT_LIST_DIR}/gather.ld -o ${work}/gathered.o
    --whole-archive ${ARCHIVE} --no-whole-archive ${STRINGS})
run(${READELF} --syms --wide ${work}/gathered.o OUTPUT_FILE ${work}/symbols.txt)
file(STRINGS ${work}/symbols.txt symbols REGEX " (GLOBAL|WEAK|UNIQUE|TLS) ")

select_symbols(undefined "[A-Z]+" "[A-Z]+" UND)
select_symbols(thread_locals TLS "[A-Z]+" "[0-9]+|UND")
string(REPLACE , ";" accepted "${ACCEPTED}")
warn_of_hazards(${LIBRARY} "${accepted}" "${undefined}" "${thread_locals}")

set(replaced "")
set(definitions "")
foreach(symbol IN LISTS undefined)
    find_replacement(${symbol} name)
    if(name)
        list(APPEND replaced ${symbol})
        list(APPEND definitions --defsym=${symbol}=rtk_shim_${name})
    endif()
endforeach()
if(STRINGS AND undefined MATCHES "(^|;)(_Z|__cxa_allocate_exception)") # A C++ library needs operators.cpp.
    list(APPEND definitions --undefined=rtk_operators_add --defsym=rtk_shim_is_cxx=rtk_shim_code)
endif()
run(${LD} -r -o ${work}/joined.o ${work}/gathered.o --whole-archive ${SHIM} ${definitions})

# gold would still run the constructors, for their section's type. objcopy forgets that as it changes the flags.
set(as_data --set-section-flags=.data.rel.ro.constructors=alloc,load,contents,data)
run(${OBJCOPY} ${as_data},readonly ${work}/joined.o)
run(${OBJCOPY} ${as_data} ${work}/joined.o)

# objcopy makes a symbol strong only from local, and local only from weak.
sort_cxx_symbols(private variables)
change_symbols(weaken ${private} ${variables})
change_symbols(localize ${private} ${variables} ${replaced})
change_symbols(globalize ${variables})
run(${OBJCOPY} --wildcard --localize-symbol=rtk_shim_* ${work}/joined.o ${OBJECT})
file(REMOVE_RECURSE ${work})
