"""An executor on pyxxl. Arguments: ADMIN_URL TOKEN PORT."""

import asyncio
import sys

from pyxxl import ExecutorConfig, PyxxlRunner
from pyxxl.ctx import g

admin, token, port = sys.argv[1:]
runner = PyxxlRunner(ExecutorConfig(
    xxl_admin_baseurl=f"{admin}/api/", executor_app_name="app", access_token=token,
    executor_listen_host="127.0.0.1", executor_listen_port=int(port)))


@runner.register(name="work")
async def work() -> None:
    param = g.xxl_run_data.executorParams
    g.logger.info("working on %s", param)
    if param == "fail":
        raise RuntimeError("failed on request")
    await asyncio.sleep(3600 if param == "wait" else 0)


runner.run_executor()
