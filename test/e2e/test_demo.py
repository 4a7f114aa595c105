"""`tidemark demo`, as a newcomer runs it."""

import json
import os
import subprocess

from support.tidemark import BUILD


def test_the_demo_loses_orders_finds_them_all_and_leaves_nothing_behind(tmp_path):
    done = subprocess.run([BUILD / "tidemark", "demo", "--json"], cwd=tmp_path, text=True,
                          env={**os.environ, "TMPDIR": str(tmp_path)}, capture_output=True,
                          timeout=600)
    assert done.returncode == 0 and "Sanitizer" not in done.stderr, done.stderr
    reply = json.loads(done.stdout)
    assert [shop["missing"] for shop in reply["gap"]["shops"]] == [3 + 2, 4, 2 * 2]
    assert [day["verdict"] for day in reply["gap"]["days"]] == ["incomplete"] * 3
    assert [day["verdict"] for day in reply["days"]] == ["complete"] * 3
    for shop in reply["shops"]:
        assert shop["truth"] == shop["increment"] == shop["full"] > 500
    assert {run["trigger_type"] for run in reply["runs"] if run["job"] == "order-pull"} == {"cron"}
    assert [run["job"] for run in reply["runs"] if run["status"] == "failed"] == ["look-only"]
    sheet = reply["sheet"]
    assert (sheet["batch"]["loaded"], sheet["bad_rows"]["rows"][0]["value"]) == (23, "3/7/2026")
    assert (sheet["diff"]["added"], sheet["diff"]["changed"]) == (1, 1)
    assert sheet["rollback"]["current_batch"] == 1
    assert "listed up to" in done.stderr
    assert list(tmp_path.iterdir()) == []
