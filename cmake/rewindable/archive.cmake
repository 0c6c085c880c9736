# Stops unless ARCHIVE is a static library of ELF machine code. It runs both when configuring and when building.
function(retick_check_archive library archive readelf)
    file(READ "${archive}" magic LIMIT 7 HEX)
    if(NOT magic MATCHES "^213c(61726368|7468696e)3e$") # !<arch> or !<thin>
        message(FATAL_ERROR "retick_rewindable(${library}) needs a static library, and ${archive} is none")
    endif()

    execute_process(COMMAND "${readelf}" --syms --wide "${archive}" OUTPUT_VARIABLE symbols ERROR_VARIABLE errors)
    if(errors MATCHES "Error" OR symbols MATCHES "__gnu_lto_slim")
        message(FATAL_ERROR "retick_rewindable(${library}) needs ELF machine code, and ${archive} holds something else. "
            "If it was built with link-time optimisation, build it without")
    endif()
endfunction()
