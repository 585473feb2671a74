/* Forks, keeps the end of what the child prints, and clears up after it, even on Ctrl-C. */
#include "test/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/check.h"
#include "folders.h"
#include "support/must.h"
#include "support/report.h"

#define MEMORY_FOLDER "/dev/shm"

static void need(bool has_worked, const char *what) {
    if (has_worked) return;
    report("can't %s: %s", what, strerror(errno));
    exit(EXIT_FAILURE);
}

static void keep_end(char log[LOG_KEPT + 1], const char *more) {
    char *all = must_format("%s%s", log, more);
    size_t size = strlen(all);
    const char *start = size > LOG_KEPT ? strchrnul(all + size - LOG_KEPT, '\n') : all;
    snprintf(log, LOG_KEPT + 1, "%s", start + (start != all && *start));
    free(all);
}

/* False if the time runs out, or a signal comes, before the child has ended. */
static bool follow(child_def def, int output, const sigset_t *signals, char *log) {
    struct pollfd watched[] = {{.fd = output, POLLIN},
                               {.fd = signalfd(-1, signals, SFD_CLOEXEC), POLLIN}};
    tyd_time deadline = clock_monotonic() + def.timeout;
    ssize_t size = 1;
    for (tyd_duration left; size > 0 && (left = deadline - clock_monotonic()) > 0;) {
        if (poll(watched, COUNT_OF(watched), (int)(left / TYD_MS(1)) + 1) <= 0) continue;
        if (watched[1].revents) break;
        char more[LOG_KEPT + 1];
        size = read(output, more, LOG_KEPT);
        more[MAX(size, 0)] = '\0';
        def.shows_log ? (void)fputs(more, stderr) : keep_end(log, more);
    }
    close(watched[1].fd);
    return size <= 0;
}

static char *read_all(int fd) {
    size_t size = (size_t)MAX(lseek(fd, 0, SEEK_END), 0);
    char *text = must_allocate(size + 1, 1);
    need(pread(fd, text, size, 0) == (ssize_t)size, "read a test's result");
    return text;
}

/* In memory if it can be, or a test would spend most of its time waiting for the disk. */
static const char *temporary_root(void) {
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen) return chosen;
    struct statvfs facts;
    bool is_fit = access(MEMORY_FOLDER, W_OK) == 0 && statvfs(MEMORY_FOLDER, &facts) == 0 &&
                  !(facts.f_flag & ST_NOEXEC);
    return is_fit ? MEMORY_FOLDER : "/tmp";
}

static _Noreturn void be_child(child_def def, const char *folder, int output, int result) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("TMPDIR", folder, true); /* modules run from copies there */
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    exit(def.run(def.context, folder, must_have(fdopen(result, "w"))));
}

static void judge(child_def def, bool has_ended, int ending, int result, child_outcome *outcome) {
    if (!has_ended) {
        outcome->result =
            must_format("it was stopped after %g s; if it needs longer, give --timeout\n",
                        (double)def.timeout / TYD_SEC(1));
    } else if (WIFSIGNALED(ending)) {
        outcome->result = must_format("it has crashed: %s\n", strsignal(WTERMSIG(ending)));
    } else {
        outcome->result = read_all(result);
        outcome->status = WEXITSTATUS(ending);
    }
}

void child_run(child_def def, child_outcome *outcome) {
    *outcome = (child_outcome){.status = EXIT_FAILURE};
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, &before);

    char *folder = must_format("%s/tickyard-test-XXXXXX", temporary_root());
    int output[2], result = memfd_create("result", MFD_CLOEXEC), ending = 0;
    need(result >= 0 && pipe2(output, O_CLOEXEC) == 0, "open a pipe");
    need(mkdtemp(folder), "make a temporary folder");
    fflush(NULL);
    pid_t child = fork();
    need(child >= 0, "start a process");
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        be_child(def, folder, output[1], result);
    }
    close(output[1]);

    bool has_ended = follow(def, output[0], &signals, outcome->log);
    if (!has_ended) kill(child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &ending, 0));
    judge(def, has_ended, ending, result, outcome);
    close(output[0]);
    close(result);
    folder_clear(folder);
    rmdir(folder);
    free(folder);
    sigprocmask(SIG_SETMASK, &before, NULL);
}
