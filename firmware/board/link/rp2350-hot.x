*(.text.*postern_board*4work*Stage* .text.*postern*4walk*draw_*)
*(.text.*postern*4draw* .text.*postern*5build* .text.*postern*6record*)
*(.text.*postern_core*7frustum* .text.*postern_core*4clip* .text.*postern_core*5model*4pose*)
*(.text.*postern_core*5fixed* .rodata.*postern_core*5fixed* .text.__aeabi_mem* .text.*compiler_builtins*mem*)
