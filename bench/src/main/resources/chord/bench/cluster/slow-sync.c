// Usage: slow-sync MICROSECONDS COMMAND...
//
// Runs the command in this process, and holds each of its fsync and fdatasync calls for that long
// before the kernel carries it out. Calls of different threads wait side by side.
//
// A seccomp filter hands just those two calls to a supervisor, as in seccomp_unotify(2). So it
// works alike on the JVM and on Go, which bypasses the C library, and no other call or signal
// leaves the kernel, as they do under ptrace. It needs Linux 5.19.
#define _GNU_SOURCE
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MOST_HELD 1024
#define SECOND 1000000000LL

static void fail(const char *what) {
  perror(what);
  exit(70);
}

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * SECOND + time.tv_nsec;
}

// Returns the descriptor on which the syncs of this process and its children are announced.
static int intercept_syncs(void) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fsync, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fdatasync, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
  };
  struct sock_fprog program = {sizeof code / sizeof *code, code};
  // A signal must not restart the wait, and a filter must not switch on the CPU's slow mitigations.
  int flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV |
              SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  int listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
  if (listener < 0) fail("slow-sync: seccomp");
  return listener;
}

// Every call waits equally long, so the oldest is always the next that is due.
static void supervise(int listener, int64_t delay) {
  struct {
    uint64_t id;
    int64_t due;
  } held[MOST_HELD];
  uint64_t oldest = 0, next = 0;
  prctl(PR_SET_TIMERSLACK, 1);
  for (;;) {
    int64_t left = oldest == next ? SECOND : held[oldest % MOST_HELD].due - now();
    if (left <= 0) {
      struct seccomp_notif_resp go_on = {.id = held[oldest++ % MOST_HELD].id,
                                         .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
      ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &go_on);  // fails if the caller has been killed
      continue;
    }
    struct pollfd calls = {.fd = listener, .events = next - oldest < MOST_HELD ? POLLIN : 0};
    struct timespec timeout = {left / SECOND, left % SECOND};
    struct seccomp_notif call = {0};
    if (ppoll(&calls, 1, &timeout, NULL) > 0 &&
        ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0) {
      held[next % MOST_HELD].id = call.id;
      held[next++ % MOST_HELD].due = now() + delay;
    }
  }
}

int main(int argc, char **argv) {
  if (argc < 3) {
    fputs("usage: slow-sync MICROSECONDS COMMAND...\n", stderr);
    return 2;
  }
  int listener = intercept_syncs();
  // The command keeps this process, so that signals and readings of /proc reach it.
  pid_t command = getpid(), child = fork();
  if (child < 0) fail("slow-sync: fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == command) supervise(listener, atoll(argv[1]) * 1000);
    return 0;
  }
  execvp(argv[2], argv + 2);
  fail(argv[2]);
}
