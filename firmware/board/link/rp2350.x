MEMORY {
  FLASH : ORIGIN = 0x10000000, LENGTH = _flash_size
  RAM   : ORIGIN = 0x20000000, LENGTH = _ram_size + _ram_slack
}

/* The boot ROM looks for this block in the first 4 KiB. */
SECTIONS {
  .start_block : ALIGN(4) { KEEP(*(.start_block)) } > FLASH
} INSERT AFTER .vector_table;
_stext = ALIGN(ADDR(.start_block) + SIZEOF(.start_block), 8);

/* Start-up copies this to RAM with .data: all that builds and draws a frame, but not what ticks the game. */
SECTIONS {
  .hot : ALIGN(4) {
    *(.text.DMA_IRQ_0 .text.*postern_board*4work*send_next* .text.*postern_board*4work*Stage* .text._critical_section_*)
    *(.text.*postern*4draw* .text.*postern*5build* .text.*postern..build..* .text.*postern*6record*)
    *(.text.*postern_core*7frustum* .text.*postern_core*4clip* .text.*postern_core*5model*4pose*)
    *(.text.*postern_core*5fixed* .rodata.*postern_core*5fixed* .text.__aeabi_mem* .text.*compiler_builtins*mem*)
    . = ALIGN(4);
  } > RAM AT > FLASH
} INSERT AFTER .data;
