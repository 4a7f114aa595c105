"""How long a large sheet takes to sync, in how much memory, and how both grow with its rows.

The sandbox makes the rows up as they are asked for, with no latency and no pacing. What it spends
on that is the API's own time, and is taken off. The exit status says whether the targets were met.
"""

import argparse
import contextlib
import json
import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from bench.fires import cpu_seconds, peak_megabytes  # noqa: E402
from support.dingtalk import DingTalk, generated_columns  # noqa: E402
from support.mariadb import private_mariadb  # noqa: E402
from support.sandbox import Sandbox  # noqa: E402
from support.stores import MysqlStore, SqliteStore, stamp_seconds  # noqa: E402
from support.syncs import HANDLER  # noqa: E402
from support.tidemark import Tidemark, wait_for  # noqa: E402


@dataclass
class Figures:
    seconds: float
    cpu: float
    megabytes: float


def seconds_without_a_core(pid: int) -> float:
    """How long its busiest thread was ready to run while other work had the cores."""
    threads = [[int(number) for number in file.read_text().split()]
               for file in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return max(threads, default=[0, 0])[1] / 1e9


def measure(tm: Tidemark, dingtalk: DingTalk, rows: int, columns: int) -> Figures:
    book = dingtalk.workbook()
    book.generate("big", rows, columns)
    sync = {"url": book.url, "table": "big", "columns": generated_columns(columns)}
    tm.configure(jobs=[{"name": "copy", "handler": HANDLER}], dingtalk=dingtalk.config(big=sync))
    daemon = tm.serve()
    try:
        run_id = daemon.trigger("copy")
        wait_for(lambda: time.sleep(0.5) or tm.run(run_id)["finished_at"], seconds=3600)
        megabytes, cpu = peak_megabytes(daemon.popen.pid), cpu_seconds(daemon.popen.pid)
        crowded = sum(map(seconds_without_a_core, (daemon.popen.pid, dingtalk.sandbox.process.pid)))
    finally:
        daemon.stop()
    run = tm.run(run_id)
    assert run["status"] == "succeeded", run["message"]
    assert tm.data_sql("SELECT COUNT(*) AS n FROM big_current") == [{"n": rows}]
    wall = stamp_seconds(run["finished_at"]) - stamp_seconds(run["started_at"])
    api = cpu_seconds(dingtalk.sandbox.process.pid)
    print(f"{rows:,} rows x {columns} columns on {tm.store.kind}, {os.cpu_count()} cores, "
          f"load {os.getloadavg()[0]:.1f}\n"
          f"  time      {wall - api:.1f} s beyond the API's {api:.1f} s "
          f"in {json.loads(run['result'])['calls']:,} calls\n"
          f"            {crowded:.1f} s of that waiting for a core\n"
          f"  CPU       {cpu:.1f} s\n"
          f"  memory    {megabytes:.1f} MB resident at peak", flush=True)
    return Figures(wall - api, cpu, megabytes)


def measure_afresh(rows: int, options: argparse.Namespace) -> Figures:
    with tempfile.TemporaryDirectory(prefix="tidemark-bench-") as name, Sandbox(shops=0) as sandbox:
        store = MysqlStore() if options.mysql else SqliteStore(Path(name))
        return measure(Tidemark(Path(name), store), DingTalk(sandbox), rows, options.columns)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--columns", type=int, default=20)
    parser.add_argument("--times", type=int, default=10, help="the rows of a second run; 1 is none")
    parser.add_argument("--mysql", action="store_true", help="on a private MariaDB")
    parser.add_argument("--seconds", type=int, default=20, help="target")
    parser.add_argument("--megabytes", type=int, default=64, help="target")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        tempfile.tempdir = "/var/tmp"  # Not /tmp, which may be in memory.
        if options.mysql:
            os.environ["TIDEMARK_TEST_MYSQL"] = stack.enter_context(private_mariadb())
        small = measure_afresh(options.rows, options)
        met = small.seconds < options.seconds and small.megabytes <= options.megabytes
        if options.times > 1:
            large = measure_afresh(options.rows * options.times, options)
            print(f"{options.times} times the rows: {large.seconds / small.seconds:.1f} times the "
                  f"time, {large.cpu / small.cpu:.1f} times the CPU, "
                  f"{large.megabytes / small.megabytes:.2f} times the memory")
            met = (met and large.seconds <= 1.5 * options.times * small.seconds
                   and large.megabytes <= min(options.megabytes, 1.2 * small.megabytes))
    print("Every target is met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
