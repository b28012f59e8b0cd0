/* From reset to main. Output and the exit status go to the debugger, or QEMU, by semihosting. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern char data_start[], data_end[], data_image[], bss_start[], bss_end[], stack_top[];

int main(void);
void initialise_monitor_handles(void);

/* The FPU and Helium are off after reset, and the model's first float would fault. */
static void enable_fpu(void)
{
#ifdef __ARM_FP
    volatile uint32_t *coprocessor_access = (volatile uint32_t *)0xE000ED88;
    *coprocessor_access |= 0xFU << 20;
    __asm__ volatile("dsb; isb" ::: "memory");
#endif
}

void reset(void)
{
    enable_fpu();
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    initialise_monitor_handles();
    int status = main();
    fflush(stdout);
    _Exit(status);
}

static void fault(void)
{
    puts("The processor faulted.");
    _Exit(EXIT_FAILURE);
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
