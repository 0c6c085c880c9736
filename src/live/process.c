#include "live/process.h"

#include "base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { COMMAND_NOT_FOUND = 127 };

int64_t rtk_nanoseconds(struct timespec time) { return (int64_t)time.tv_sec * RTK_SECOND + time.tv_nsec; }

int64_t rtk_read_clock(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return rtk_nanoseconds(now);
}

int64_t rtk_process_now(void) { return rtk_read_clock(CLOCK_MONOTONIC); }

static struct timespec duration(int64_t ns) {
    return (struct timespec){(time_t)(ns / RTK_SECOND), (long)(ns % RTK_SECOND)};
}

static sigset_t awaited_signals(void) {
    static const int awaited[] = {SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGPIPE};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++) sigaddset(&signals, awaited[i]);

    /* Under nohup it is ignored, and is to stay so. */
    struct sigaction on_hangup;
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

void rtk_process_block_signals(void) {
    const sigset_t signals = awaited_signals();
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

bool rtk_process_wait(int64_t ns, rtk_interruption *interruption) {
    const sigset_t signals = awaited_signals();
    const struct timespec limit = duration(ns);
    siginfo_t info;
    const int taken = sigtimedwait(&signals, &info, &limit);
    if (taken > 0 && taken != SIGCHLD)
        *interruption = (rtk_interruption){taken, info.si_code == SI_KERNEL && taken != SIGHUP};
    return !interruption->signal;
}

static void set_apart(const char *log) {
    const int input = open("/dev/null", O_RDONLY | O_CLOEXEC),
              output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (input < 0 || output < 0) {
        fprintf(stderr, "retick live: cannot write %s: %s\n", log, strerror(errno));
        _exit(EXIT_FAILURE);
    }
    setpgid(0, 0);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
}

bool rtk_process_fork(rtk_process *process, const char *log, rtk_error *error) {
    const pid_t id = rtk_fork_child();
    if (id < 0) return rtk_fail(error, RTK_ERROR_SYSTEM, "cannot start a process: %s", strerror(errno));
    *process = (rtk_process){.id = id, .is_apart = log != NULL};
    if (id) {
        if (log) setpgid(id, id); /* both do it, since either may run first */
        return true;
    }

    if (log) set_apart(log);
    const sigset_t signals = awaited_signals();
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    return true;
}

bool rtk_process_spawn(rtk_process *process, char *const *command, const char *log, rtk_error *error) {
    if (!rtk_process_fork(process, log, error)) return false;
    if (process->id) return true;

    /* Messages are then in English, in which they are searched, and in characters that the window has. */
    setenv("LC_ALL", "C", 1);
    execvp(command[0], command);
    fprintf(stderr, "error: cannot run %s: %s\n", command[0], strerror(errno));
    _exit(COMMAND_NOT_FOUND);
}

bool rtk_process_is_running(rtk_process *process) {
    if (process->id && waitpid(process->id, &process->status, WNOHANG) != 0) process->id = 0;
    return process->id != 0;
}

void rtk_process_end(rtk_process *process, int signal, int64_t patience_ns) {
    if (!process->id) return;
    const pid_t target = process->is_apart ? -process->id : process->id;
    if (signal) kill(target, signal);

    const struct timespec moment = duration(RTK_MILLISECOND);
    const int64_t deadline = rtk_process_now() + patience_ns;
    while (rtk_process_is_running(process) && rtk_process_now() < deadline) nanosleep(&moment, NULL);
    if (!process->id) return;

    kill(target, SIGKILL);
    waitpid(process->id, &process->status, 0);
    process->id = 0;
}
