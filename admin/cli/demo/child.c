/* Starts, watches and stops child processes. */
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "common/check.h"
#include "support/must.h"
#include "support/report.h"

void child_add_word(child *self, const char *format, ...) {
    char *word;
    va_list values;
    va_start(values, format);
    if (vasprintf(&word, format, values) < 0) word = NULL;
    va_end(values);
    self->words = must_resize(self->words, (self->word_count + 2) * sizeof *self->words);
    self->words[self->word_count++] = must_have(word);
    self->words[self->word_count] = NULL;
}

/* PostgreSQL refuses root. */
static bool become_service(const child *self) {
    bool is_unprivileged =
        geteuid() != 0 || (setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    return is_unprivileged && chdir(self->folder) == 0 && dup2(self->output, STDERR_FILENO) >= 0;
}

static _Noreturn void execute(const child *self, pid_t parent) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (dup2(self->output, STDOUT_FILENO) >= 0 && (!self->folder || become_service(self))) {
        prctl(PR_SET_PDEATHSIG, self->stop_signal); /* a change of user would clear it */
        if (getppid() != parent) _exit(EXIT_FAILURE);
        execve(self->words[0], self->words, self->folder ? (char *[]){NULL} : environ);
    }
    report("can't run %s: %s", self->words[0], strerror(errno));
    _exit(EXIT_FAILURE);
}

/* A node leaves its console's token out of a file that others could read. */
static bool open_output(child *self) {
    if (self->output > 0) close(self->output);
    self->output = memfd_create(self->name, MFD_CLOEXEC);
    return self->output >= 0 && fcntl(self->output, F_SETFL, O_APPEND) == 0 &&
           fchmod(self->output, self->is_output_secret ? 0600 : 0644) == 0;
}

bool child_start(child *self) {
    pid_t parent = getpid(), made = open_output(self) ? fork() : -1;
    if (made == 0) execute(self, parent);
    if (made < 0) report("can't start %s: %s", self->name, strerror(errno));
    self->pid = MAX(made, 0);
    self->is_ready = false;
    return made > 0;
}

char *child_output(const child *self, char text[CHILD_OUTPUT_ROOM]) {
    off_t from = MAX(lseek(self->output, 0, SEEK_END) - (CHILD_OUTPUT_ROOM - 1), 0);
    ssize_t size = pread(self->output, text, CHILD_OUTPUT_ROOM - 1, from);
    text[MAX(size, 0)] = '\0';
    return text;
}

void child_drop_output(const child *self) {
    if (ftruncate(self->output, 0) != 0) report("%s: %s", self->name, strerror(errno));
}

bool child_has_just_ended(child *self) {
    if (!self->pid || waitpid(self->pid, &self->status, WNOHANG) == 0) return false;
    self->pid = 0;
    self->is_ready = false;
    return true;
}

void child_report_end(const child *self, const char *sequel) {
    char text[CHILD_OUTPUT_ROOM], *rest = self->folder ? child_output(self, text) : NULL;
    for (char *line; (line = strsep(&rest, "\n"));)
        if (*line) report("%s: %s", self->name, line);
    if (WIFSIGNALED(self->status)) {
        report("%s has ended by signal %d%s", self->name, WTERMSIG(self->status), sequel);
    } else {
        report("%s has ended with status %d%s", self->name, WEXITSTATUS(self->status), sequel);
    }
}

void children_stop(child *children, size_t count, tyd_duration patience) {
    tyd_time deadline = clock_monotonic() + patience;
    for (child *each = children; each < children + count; each++)
        if (each->pid) kill(each->pid, each->stop_signal);
    for (child *each = children; each < children + count; each++) {
        while (each->pid && !child_has_just_ended(each)) {
            if (clock_monotonic() > deadline) kill(each->pid, SIGKILL);
            poll(NULL, 0, 10);
        }
    }
}
