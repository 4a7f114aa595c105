/* keeper.h: the process that stands between us and one child, and ends all that the child starts.
 *
 * It is this same program, executed again, in a session of its own. Orphans fall to it, so having
 * no child left is its proof that everything has gone, whatever changed its group or session and
 * whether or not init reaps. It holds one end of a socket, the line: shut half way it means "stop",
 * and closed, as the kernel does on kill -9, it means that we have died. */
#pragma once

#include <sys/types.h>

#include "executor/child.h"

struct keeper {
    pid_t pid;
    int line;   /* Readable once it has finished. */
    int output; /* The child's output and errors. Does not block. */
};
#define KEEPER_NONE .line = -1, .output = -1

struct keeper_report {
    int start_error; /* An errno, if the program never ran. */
    int wait_status;
    bool left_some; /* It exited by itself, and what it left running had to be ended. */
    bool needed_kill;
};

/* `child->env` is the whole environment. After success, call keeper_finish. */
bool keeper_start(struct keeper *keeper, const char *program, const struct child *child,
                  tide_error *err);
void keeper_ask_to_stop(const struct keeper *keeper); /* Any thread; does not block. */
/* Waits for the end. False if the keeper itself was killed; the child's processes are ended then
 * too. */
bool keeper_finish(const struct keeper *keeper, struct keeper_report *report, tide_error *err);
void keeper_drop(struct keeper *keeper);

/* Between the two sides. */

#define KEEPER_NAME "tide-keeper"
enum { KEEPER_LINE_FD = 0 };
/* The line first carries the order: a size_t, and that many bytes of texts, each after one of these
 * and before a NUL. In the keeper's arguments, a script that looks for copies of itself would find
 * it. */
enum {
    ORDER_PROGRAM = 'P',
    ORDER_FOLDER = 'F',
    ORDER_INPUT = 'I',
    ORDER_ARGUMENT = 'A',
    ORDER_VARIABLE = 'V',
};
_Noreturn void keeper_main(void);
