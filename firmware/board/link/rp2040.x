MEMORY {
  BOOT2 : ORIGIN = 0x10000000, LENGTH = 256
  FLASH : ORIGIN = 0x10000100, LENGTH = _flash_size - 256
  RAM   : ORIGIN = 0x20000000, LENGTH = _ram_size + _ram_slack
}
_core0_stack = 12K;

SECTIONS {
  .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)) } > BOOT2
} INSERT BEFORE .text;

/* Start-up copies this to RAM with .data. */
SECTIONS {
  .hot : ALIGN(4) {
    *(.text.*postern_board*chip*)
    . = ALIGN(4);
  } > RAM AT > FLASH
} INSERT AFTER .data;
