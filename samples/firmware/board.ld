/* As much memory as the smallest of the emulated boards has. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 128K
    WEIGHTS (r) : ORIGIN = 0x00020000, LENGTH = 128K /* on a real board, perhaps external flash */
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(reset)

SECTIONS
{
    .text : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
    } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .weights : { *(.weights) } > WEIGHTS

    .data : ALIGN(4) {
        data_start = .;
        *(.data .data.*)
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);

    .bss (NOLOAD) : {
        bss_start = .;
        *(.bss .bss.* COMMON)
        bss_end = .;
    } > RAM

    end = ALIGN(8); /* newlib's heap, which only printf uses */
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
