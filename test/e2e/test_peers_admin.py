"""Tidemark as an executor under unmodified xxl-job admins. See docs/xxl-executor.md."""

import json
import os
from pathlib import Path

import pytest

from support.admins import Executor, xxl_section
from support.orders import HANDLER, LIST, ago
from support.real_admin import GROUP, real_admin
from support.tidemark import wait_for

pytestmark = pytest.mark.peers
JARS = [Path(path).resolve()
        for path in os.environ.get("TIDEMARK_XXL_ADMIN_JAR", "").split(":") if path]


def pulls_orders(admin, rig, job):
    rig.sandbox.plant("1001", 25, created=ago(1100))
    params = {"catchUp": True, "shopThreadNum": 2}
    row = admin.await_result(admin.trigger(job, params))
    assert row["handle_code"] == 200, row["handle_msg"]
    run, = rig.runs()
    assert (run["job"], json.loads(run["params"])) == (f"xxl:{job}", params)
    assert json.loads(row["handle_msg"]) == run["result"]
    assert "stored total 25" in admin.log(row)["logContent"]
    rig.assert_complete()


def shows_a_live_log_and_kills(admin, rig, job):
    rig.shops("rewind", "1001", rig.start.isoformat())
    rig.sandbox.fault("hang", method=LIST, ms=600_000)
    row = admin.trigger(job, {"catchUp": True})
    page = wait_for(lambda: "shop 1001: window" in (page := admin.log(row))["logContent"] and page)
    assert rig.tm.statuses()[-1] == "running"
    admin.post("/joblog/logKill", id=row["id"])
    wait_for(lambda: rig.tm.statuses()[-1] == "killed")
    assert "killed: scheduling center kill" in admin.log(row, page["toLineNum"] + 1)["logContent"]


def hears_of_failures(admin):
    late = admin.await_result(admin.trigger(admin.add_job("sleep", executorTimeout=1),
                                            {"ms": 600_000}))
    assert late["handle_code"] != 200 and "job execute timeout" in late["handle_msg"]
    refused = admin.trigger(admin.add_job("nope", executorRouteStrategy="FAILOVER"))
    assert "job handler [nope] not found." in refused["trigger_msg"]
    script = admin.add_job("", glueType="GLUE_SHELL", glueSource='echo "<i>$1 $2/$3"; exit 3',
                           executorRouteStrategy="SHARDING_BROADCAST")
    row = admin.await_result(admin.trigger(script, "中文"))
    assert row["handle_code"] == 500 and "script exit value(3)" in row["handle_msg"]
    assert " ＜i" in (text := admin.log(row)["logContent"]) and "中文 0/1" in text


@pytest.mark.skipif(not JARS, reason="TIDEMARK_XXL_ADMIN_JAR names no admin's jar")
@pytest.mark.parametrize("jar", JARS or [None], ids=lambda jar: jar and jar.stem)
def test_a_real_admin_lists_runs_watches_and_kills(jar, lite_rig, tmp_path):
    rig, tm = lite_rig, lite_rig.tm
    with real_admin(jar, tmp_path) as admin:
        admin.sign_in()
        tm.configure(taobao=rig.section,
                     xxl=xxl_section(admin.url, appname=GROUP, scripts=["shell"]))
        assert "takes our token" in tm.cli("check").stdout
        executor = Executor(tm.serve())
        wait_for(lambda: admin.addresses() == [executor.url], 90)  # It looks every 30 s.
        job = admin.add_job(HANDLER, executorRouteStrategy="BUSYOVER")
        pulls_orders(admin, rig, job)
        shows_a_live_log_and_kills(admin, rig, job)
        hears_of_failures(admin)
        executor.daemon.stop()
        wait_for(lambda: not admin.store.sql("SELECT * FROM xxl_job_registry"))
