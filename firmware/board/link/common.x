
/* Start-up copies this to RAM with .data: the interrupt that feeds the panel, the divider's routines (plain .text), the
   tables for arithmetic, and the functions that `cargo xtask hot-code` has chosen. */
SECTIONS {
  .hot : ALIGN(4) {
    *(.text.DMA_IRQ_0 .text.*postern_board*4work*send_next* .text._critical_section_* .text)
    *(.rodata.*postern_core*5fixed*)
    INCLUDE hot.x
    . = ALIGN(4);
  } > RAM AT > FLASH
} INSERT AFTER .data;

/* Core 0's stack grows down from the top of RAM, into whatever the game leaves free. */
_stack_start = ORIGIN(RAM) + _ram_size;

/* What postern-flash reports: the statics, which include core 1's stack, and the room kept for core 0's. */
_postern_ram = ABSOLUTE(__sheap) - ORIGIN(RAM) + _stack_size;
_postern_hot = SIZEOF(.hot);

/* .data and .hot are copied as one run of bytes, so the gap between them must be the same in flash as in RAM. */
SECTIONS {
  .pad : { LONG(0); . = ALIGN(32); } > FLASH
} INSERT AFTER .rodata;
ASSERT(LOADADDR(.hot) - LOADADDR(.data) == ADDR(.hot) - ADDR(.data), "the code for RAM is not where start-up expects it");
