// Starts Linux at EL1, as its Documentation/arm64/booting.rst asks. gem5 gives
// each core the device tree in x0, the kernel's entry in x3, and in x5 the
// place where Linux will write the entry for the other cores.

    .globl _start
_start:
    mov     x6, x3
    mrs     x7, mpidr_el1
    tst     x7, #0xffffff
    b.eq    enter
wait:
    wfe
    ldr     x6, [x5]
    cbz     x6, wait
    mov     x0, xzr
enter:
    mov     x1, xzr
    mov     x2, xzr
    mov     x3, xzr
    br      x6
