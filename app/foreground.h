/* foreground.h: a command that executes runs in its own process. Main thread only. */
#pragma once

#include "executor/host.h"

/* `stopped` is raised once a signal has ended this process's runs. */
typedef void foreground_work(struct cancel *stopped, void *arg);

/* Opens the stores, applies the file, and calls `work` on another thread while this one watches
 * signals and timeouts. When it returns, this process's runs have ended and the host has stopped.
 */
bool foreground_do(struct host *host, foreground_work *work, void *arg, tide_error *err);
