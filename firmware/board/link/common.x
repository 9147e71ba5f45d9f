
/* Core 0's stack grows down from the top of RAM, into whatever the game leaves free. */
_stack_start = ORIGIN(RAM) + _ram_size;

/* What postern-flash reports: the statics, which include core 1's stack, and the least that core 0's needs. */
_postern_ram = ABSOLUTE(__sheap) - ORIGIN(RAM) + _core0_stack;
