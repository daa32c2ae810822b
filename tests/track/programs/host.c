/* A C program that runs a plug-in, whose libraries stay out of the global scope. */
#include <dlfcn.h>

int main(void)
{
    int (*run)(void) = (int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW | RTLD_LOCAL), "run");
    return run();
}
