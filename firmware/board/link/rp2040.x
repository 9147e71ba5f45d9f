MEMORY {
  BOOT2 : ORIGIN = 0x10000000, LENGTH = 256
  FLASH : ORIGIN = 0x10000100, LENGTH = _flash_size - 256
  RAM   : ORIGIN = 0x20000000, LENGTH = _ram_size + _ram_slack
}

SECTIONS {
  .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)) } > BOOT2
} INSERT BEFORE .text;

/* Start-up copies this to RAM with .data. There is room for the inner loops only; the emulator's --profile shows
   what runs from where, and its --check fails if too little RAM is left. */
SECTIONS {
  .hot : ALIGN(4) {
    *(.text.DMA_IRQ_0 .text.*postern_board*4work*send_next* .text._critical_section_*)
    *(.text.__aeabi_lmul .text.__aeabi_*idiv* .text.*compiler_builtins*u32_div_rem* .text.*clzsi2* .text.__aeabi_ll*)
    *(.text.__aeabi_f* .text.*compiler_builtins*sf3*)
    *(.text.*postern_core*5fixed* .rodata.*postern_core*5fixed*)
    *(.text.*postern*4draw*4span* .text.*postern*4draw*4fill* .text.*postern*4draw*5patch*)
    *(.text.*postern*5build*5world* .text.*postern..build..world* .text.*postern*5build*4face*)
    *(.text.*postern_core*sides_crossed* .text.*postern_core*extent_of* .text.*postern*5build7project*)
    *(.text.*postern*4draw*places_along* .text.*postern*4draw*light_from_map* .text.*postern*4draw*6layout*)
    . = ALIGN(4);
  } > RAM AT > FLASH
} INSERT AFTER .data;
