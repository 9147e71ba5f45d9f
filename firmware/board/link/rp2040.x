MEMORY {
  BOOT2 : ORIGIN = 0x10000000, LENGTH = 256
  FLASH : ORIGIN = 0x10000100, LENGTH = _flash_size - 256
  RAM   : ORIGIN = 0x20000000, LENGTH = _ram_size + _ram_slack
}

SECTIONS {
  .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)) } > BOOT2
} INSERT BEFORE .text;

/* Division uses the chip's divider, through rp2040-hal's routines, which an interrupt may break into. The feature
   that would do this also sends floats to the boot ROM, which rounds them differently. */
__aeabi_uidiv = _rphal_unsigned_divmod;
__aeabi_uidivmod = _rphal_unsigned_divmod;
__aeabi_idiv = _rphal_signed_divmod;
__aeabi_idivmod = _rphal_signed_divmod;
