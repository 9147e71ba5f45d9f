MEMORY {
  BOOT2 : ORIGIN = 0x10000000, LENGTH = 256
  FLASH : ORIGIN = 0x10000100, LENGTH = _flash_size - 256
  RAM   : ORIGIN = 0x20000000, LENGTH = _ram_size + _ram_slack
}

SECTIONS {
  .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)) } > BOOT2
} INSERT BEFORE .text;

/* Start-up copies this to RAM with .data. */
SECTIONS {
  .hot : ALIGN(4) {
    *(.text.*postern_board*4work* .text.*postern_board*8schedule* .text.DMA_IRQ_0 .text._critical_section_*)
    *(.text.*postern*4draw*4span* .text.*postern*4draw*4fill* .text.*postern*5build*5world* .text.*postern*5build*4face*)
    *(.text.*postern*5build*7project* .text.*postern_core*sides_crossed* .text.*postern_core*extent_of*)
    *(.text.__aeabi_lmul .text.*compiler_builtins*3int*)
    . = ALIGN(4);
  } > RAM AT > FLASH
} INSERT AFTER .data;
