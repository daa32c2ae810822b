/* For AArch64, without a C library. Writes what perf would sample: x0 to x30, sp and pc, then the stack. */
#define KEPT __attribute__((noinline))

void snapshot(void);
unsigned long registers[33], stack_top;
volatile int returns;

__asm__(".globl _start, snapshot\n"
        ".type _start, %function\n"
        "_start: .cfi_startproc\n .cfi_undefined x30\n"
        "  mov x29, 0\n mov x0, sp\n adrp x1, stack_top\n str x0, [x1, :lo12:stack_top]\n"
        "  mov x0, 48\n bl outer\n"
        "  mov x0, 0\n mov x8, 93\n svc 0\n" /* exit */
        "  .cfi_endproc\n .size _start, . - _start\n"
        ".type snapshot, %function\n"
        "snapshot: .cfi_startproc\n"
        "  adrp x1, registers\n add x1, x1, :lo12:registers\n"
        "  .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n str x\\n, [x1, 8 * \\n]\n .endr\n"
        "  mov x2, sp\n adr x3, .\n stp x2, x3, [x1, 8 * 31]\n"
        "  mov x0, 1\n mov x2, 8 * 33\n mov x8, 64\n svc 0\n" /* write */
        "  adrp x2, stack_top\n ldr x2, [x2, :lo12:stack_top]\n mov x1, sp\n sub x2, x2, x1\n"
        "  mov x0, 1\n svc 0\n ret\n"
        "  .cfi_endproc\n .size snapshot, . - snapshot\n");

KEPT void inner(void)
{
    volatile char room[300];
    room[returns] = 0;
    snapshot();
    returns += room[0];
}

KEPT void middle(unsigned long size)
{
    volatile char *room = __builtin_alloca(size);
    room[0] = 0;
    inner();
    returns += room[0];
}

KEPT void outer(unsigned long size)
{
    middle(size);
    returns++;
}
