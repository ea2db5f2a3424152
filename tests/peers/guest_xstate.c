// Lets User-Mode Linux before 6.13 run on a CPU with AMX. It keeps a process's extended registers in a buffer
// that is too small for such a CPU, and the host refuses to set them from less than the whole. This pads them.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

static long (*real_ptrace)(enum __ptrace_request, ...);
static char padded[32768];
static struct iovec whole;

__attribute__((constructor)) static void find_real_ptrace(void) { real_ptrace = dlsym(RTLD_NEXT, "ptrace"); }

long ptrace(enum __ptrace_request request, ...) {
  va_list arguments;
  va_start(arguments, request);
  pid_t pid = va_arg(arguments, pid_t);
  void *kind = va_arg(arguments, void *);
  struct iovec *given = va_arg(arguments, struct iovec *);
  va_end(arguments);
  if (request != PTRACE_SETREGSET || kind != (void *)NT_X86_XSTATE) {
    return real_ptrace(request, pid, kind, given);
  }
  if (whole.iov_len == 0) {
    // Reading the registers tells their size.
    whole = (struct iovec){padded, sizeof padded};
    real_ptrace(PTRACE_GETREGSET, pid, kind, &whole);
  }
  memcpy(padded, given->iov_base, given->iov_len < whole.iov_len ? given->iov_len : whole.iov_len);
  return real_ptrace(request, pid, kind, &whole);
}
