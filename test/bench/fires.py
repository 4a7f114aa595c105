"""How punctually, and in how much memory, the daemon fires many every-second jobs.

Lateness is started_at - due_at in job_log: from the due time, through the durable commit, to the
handler's first instruction. The exit status says whether the targets were met.
"""

import argparse
import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.mariadb import private_mariadb  # noqa: E402
from support.stores import MysqlStore, SqliteStore, Store, stamp_seconds  # noqa: E402
from support.tidemark import Tidemark  # noqa: E402


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(folder: Path, store: Store, options: argparse.Namespace) -> bool:
    tidemark = Tidemark(folder, store)
    tidemark.configure(shutdown_grace=30, jobs=[
        {"name": f"job-{i:06}", "handler": "noop", "cron": "* * * * * ?"}
        for i in range(options.jobs)])
    daemon = tidemark.serve()
    try:
        first = int(time.time()) + 1  # No warm-up is left out: this is the first whole second.
        cpu_before = cpu_seconds(daemon.popen.pid)
        time.sleep(first + options.seconds - time.time() - 0.1)
        cpu = cpu_seconds(daemon.popen.pid) - cpu_before
        megabytes = peak_megabytes(daemon.popen.pid)
    finally:
        daemon.stop()

    rows = tidemark.sql("SELECT job, due_at, started_at FROM job_log WHERE status = 'succeeded'")
    lateness = {(row["job"], due): (stamp_seconds(row["started_at"]) - due) * 1000 for row in rows
                if first <= (due := stamp_seconds(row["due_at"])) < first + options.seconds}
    late_ms = sorted(lateness.values())
    expected = options.jobs * options.seconds
    missed = expected - len(late_ms)
    p99_ms = late_ms[len(late_ms) * 99 // 100]
    print(f"{options.jobs:,} every-second jobs on {store.kind} for {options.seconds} s, "
          f"{os.cpu_count()} cores\n"
          f"  fires     {len(late_ms):,} of {expected:,} succeeded, {missed:,} missed\n"
          f"  lateness  least {late_ms[0]:.0f} ms, p50 {late_ms[len(late_ms) // 2]:.0f} ms, "
          f"p99 {p99_ms:.0f} ms (target {options.p99_ms}), most {late_ms[-1]:.0f} ms\n"
          f"  memory    {megabytes:.1f} MB resident at peak (target {options.megabytes})\n"
          f"  CPU       {100 * cpu / options.seconds:.1f}% of a core")
    return missed == 0 and p99_ms <= options.p99_ms and megabytes <= options.megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--mysql", action="store_true", help="on a private MariaDB")
    parser.add_argument("--p99-ms", type=int, default=50, help="target")
    parser.add_argument("--megabytes", type=int, default=40, help="target")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        # Not /tmp, which may be in memory, where a durable write costs nothing.
        tempfile.tempdir = "/var/tmp"
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tidemark-bench-")))
        if options.mysql:
            os.environ["TIDEMARK_TEST_MYSQL"] = stack.enter_context(private_mariadb())
        met = measure(folder, MysqlStore() if options.mysql else SqliteStore(folder), options)
    print("Every target is met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
