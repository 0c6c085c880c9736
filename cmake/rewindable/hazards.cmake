# Names what a library uses that cannot rewind.

set(hazards time random threads thread-locals files sockets environment memory libc-state c++-library)
set(time_names "time|clock|times|ftime|gettimeofday|clock_gettime|timespec_get|getrusage|std::chrono"
    "SDL_GetTicks(NS)?|SDL_GetPerformanceCounter|glfwGetTime")
set(random_names "s?rand|s?random|[dlms]rand48|arc4random.*|getrandom|getentropy|std::random_device")
set(threads_names "pthread_create|thrd_create|v?fork|GOMP_parallel|__kmpc_fork_call|std::thread|SDL_CreateThread")
set(files_names "fopen|freopen|fdopen|tmpfile|open(at)?|creat|opendir|p?read|fread|fgets|f?getc|getchar|f?scanf|stdin"
    "popen|system|dlopen|std::(fstream|cin|filesystem)")
set(sockets_names "socket|connect|accept4?|send(to|msg)?|recv(from|msg)?|getaddrinfo")
set(environment_names "(secure_)?getenv|setenv|putenv|environ|getpid|getcwd|localtime(_r)?")
set(memory_names "mmap|mremap|s?brk|shmat|p?valloc|malloc_usable_size|getline|getdelim|realpath|open_memstream|scandir"
    "glob|regcomp|tsearch|iconv_open|wcsdup")
set(libc-state_names "strtok|hcreate|setlocale|pthread_key_create|tss_create")
set(c++-library_names "std::(locale::global|ios_base::sync_with_stdio)")

# Gives the name that a programmer knows a symbol by.
function(name_in_source symbol result)
    if(NOT symbol MATCHES "^_Z")
        string(REGEX REPLACE "^__(isoc[0-9]+_)?" "" name "${symbol}")
        string(REGEX REPLACE "(64_2|64|_chk|_2|_unlocked)$" "" name "${name}")
    elseif(symbol MATCHES "^_ZNK?St[0-9_a-z]*(fstream)I")
        set(name std::${CMAKE_MATCH_1})
    elseif(symbol MATCHES "^_ZN?K?St(3__1)?[0-9]+(chrono|random_device|thread|cin$|filesystem)")
        set(name std::${CMAKE_MATCH_2})
    elseif(symbol MATCHES "^_ZNSt(3__1)?[0-9](locale|ios_base)[0-9]+(global|sync_with_stdio)E")
        set(name std::${CMAKE_MATCH_2}::${CMAKE_MATCH_3})
    else()
        set(name ${symbol})
    endif()
    set(${result} ${name} PARENT_SCOPE)
endfunction()

# Warns once, of all that is not accepted by its own name or by that of its group.
function(warn_of_hazards library accepted undefined thread_locals)
    set(names "")
    foreach(symbol IN LISTS undefined)
        name_in_source(${symbol} name)
        list(APPEND names ${name} ${symbol})
    endforeach()
    list(REMOVE_DUPLICATES names)
    list(SORT names)

    set(lines "")
    foreach(hazard IN LISTS hazards)
        set(found ${thread_locals})
        if(NOT hazard STREQUAL thread-locals)
            list(JOIN ${hazard}_names | pattern)
            set(found ${names})
            list(FILTER found INCLUDE REGEX "^(${pattern})$")
        endif()
        list(REMOVE_ITEM found "" ${accepted})
        if(NOT "${found}" STREQUAL "" AND NOT hazard IN_LIST accepted)
            list(JOIN found ", " found)
            string(APPEND lines "    ${hazard}: ${found}\n")
        endif()
    endforeach()

    if(lines)
        message(NOTICE "warning: ${library} uses what cannot rewind:\n${lines}"
            "Keep these out of ticks. Then name each, or its group, in retick_rewindable(${library} ACCEPT ...).")
    endif()
endfunction()
