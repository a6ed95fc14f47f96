// A program built for AVX2 would die of an illegal instruction on an older processor. This says why
// instead. It is C because Swift cannot compile one function for a plainer processor than the rest.

#include "ProcessorCheck.h"

#if defined(__x86_64__) && defined(__AVX2__)
#include <unistd.h>

__attribute__((constructor(101), target("arch=x86-64"))) static void checkProcessor(void) {
  static const char message[] =
      "error: this build of scanloom needs a processor with AVX2, FMA and BMI2, and this one "
      "lacks them; build it from source on this machine, with 'make install'\n";
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    return;
  }
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  _exit(1);
}
#endif
