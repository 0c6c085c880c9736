/* For `ld -r`: gathers a library's code, variables and constructors between symbols that shim.c knows.
 * A section goes to the first pattern that it matches. */
SECTIONS {
    .text 0 : {
        rtk_shim_code = .;
        *(.text .text.*)
        rtk_shim_code_end = .;
    }

    /* Constant once the program is loaded. */
    .data.rel.ro 0 : { *(.data.rel.ro .data.rel.ro.* .data.DW.ref.* .data.rel.local.DW.ref.*) }

    .data.rewindable 0 : {
        rtk_shim_data = .;
        *(.data .data.* .sdata .sdata.* .ldata .ldata.*)
        *(.bss .bss.* .sbss .sbss.* .lbss .lbss.* COMMON LARGE_COMMON)
        rtk_shim_data_end = .;
        BYTE(0) /* so that the section is there, and has contents */
    }

    /* Priorities up to 100 are the compiler's own, as for sanitizers and coverage. Those run as usual. */
    .init_array.00099 0 : { *(.init_array.? .init_array.?? .init_array.100 .init_array.000?? .init_array.00100) }
    .fini_array.00099 0 : { *(.fini_array.? .fini_array.?? .fini_array.100 .fini_array.000?? .fini_array.00100) }

    .data.rel.ro.constructors 0 : ALIGN(8) {
        rtk_shim_constructors = .;
        *(SORT_BY_INIT_PRIORITY(.init_array.*)) *(.init_array)
        rtk_shim_constructors_end = .;
        BYTE(0)
    }

    /* Destructors would run when the heap is gone. The rest describes the objects as they were. */
    /DISCARD/ : { *(.fini_array .fini_array.* .gnu.lto_* .gnu.debuglto_* .llvm.lto .llvm_addrsig) }
}
