/* What happens when an allocation fails. */
#pragma once

/* The library's aborts, and is a weak symbol: the tools have their own, which says why. */
_Noreturn void nt_out_of_memory(void);
