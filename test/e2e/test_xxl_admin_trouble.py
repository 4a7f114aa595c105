"""Tidemark as the admin while executors hang or misbehave, and while it is away itself."""

import http.client

from support.executors import ADMIN, XXL_TOKEN, admin, call_admin, remote, seconds_until_ended
from support.relay import Relay
from support.tidemark import wait_for


def test_a_hung_executor_with_many_runs_holds_up_nobody_else(lite, executors):
    clock, (hung, sound) = lite.use_clock(), executors[:2]
    names = [f"job{i}" for i in range(200)]
    daemon = admin(lite, [hung, sound], remote("failover", route="FAILOVER"), *map(remote, names))
    for name in names:
        daemon.trigger(name)
    hung.await_run(len(names))
    hung.awake.clear()
    wait_for(lambda: clock.advance(0.2) or set(lite.statuses()) == {"interrupted"}, 60)
    assert len(hung.held) < len(names) / 2
    for executor in hung, sound:
        executor.register(daemon)
    sound.reports_to = daemon
    assert lite.await_end(daemon.trigger("failover"))["address"] == sound.address


def test_a_run_waits_a_while_for_a_hung_executor_and_is_not_left_in_its_socket(lite, executors):
    clock, executor = lite.use_clock(), executors[0]
    daemon = admin(lite, [executor], remote("first"), remote())
    executor.awake.clear()
    daemon.trigger("first")
    wait_for(lambda: "may or may not have reached" in daemon.log())
    refused = daemon.trigger("job")
    assert seconds_until_ended(lite, clock, refused) > 30
    assert "was not sent" in lite.await_status(refused, "failed")["message"]
    executor.register(daemon)
    patient = daemon.trigger("job")
    lite.await_status(patient, "running")
    assert executor.held.count("/run") == 1
    executor.reports_to = daemon
    executor.awake.set()
    lite.await_status(patient, "succeeded")


def test_a_shutdown_neither_waits_for_hung_executors_nor_sends_a_run(lite, executors):
    daemon = admin(lite, executors, remote(route="FAILOVER"))
    executors[0].awake.clear()
    executors[1].awake.clear()
    daemon.trigger("job")
    wait_for(lambda: executors[0].held)
    daemon.stop()
    assert lite.statuses() == ["queued"] and not executors[1].held and not executors[2].calls


def test_a_run_whose_address_was_committed_in_doubt_is_not_lost_by_a_shutdown(mysql, executors):
    executor = executors[0]
    with Relay(mysql.store.url) as relay:
        mysql.configure(database=relay.url, xxl=ADMIN, jobs=[remote()])
        daemon = mysql.serve()
        executor.register(daemon)
        relay.lose_commit_reply(executor.address.encode())
        run_id = daemon.trigger("job")
        wait_for(lambda: relay.lost_replies)
        daemon.stop()
        executor.report(mysql.serve(), executor.await_run())
        assert mysql.await_end(run_id)["status"] == "succeeded" and len(executor.runs) == 1


def test_runs_wait_for_the_registrations_that_lapsed_in_an_outage(mysql, executors):
    clock, executor = mysql.use_clock(), executors[0]
    with Relay(mysql.store.url) as relay:
        mysql.configure(database=relay.url, xxl=ADMIN, jobs=[remote()])
        daemon = mysql.serve()
        executor.register(daemon)
        relay.go_away()
        clock.advance(120)
        assert executor.register(daemon)["code"] == 500
        assert daemon.request("POST", "/api/v1/jobs/job/runs", {})[0] == 503
        relay.come_back()
        wait_for(lambda: daemon.request("GET", "/readyz")[0] == 200)
        run_id = daemon.trigger("job")
        wait_for(lambda: "has registered" in (mysql.run(run_id)["message"] or ""))
        assert mysql.run(run_id)["status"] != "failed"
        executor.reports_to = daemon
        executor.register(daemon)
        mysql.await_status(run_id, "succeeded")


def test_a_timeout_that_passed_unwatched_stops_only_a_run_that_still_goes_on(lite, executors):
    clock, executor = lite.use_clock(), executors[0]
    daemon = admin(lite, [executor], remote("done", timeout=60, retries=1, xxl_id=1),
                   remote("late", timeout=60, xxl_id=2))
    done = daemon.trigger("done")
    executor.await_run()
    late = daemon.trigger("late")
    executor.await_run(2)
    daemon.stop()
    executor.busy.discard(1)  # In good time, but with no admin to tell.
    clock.advance(300)
    daemon = lite.serve()
    wait_for(lambda: ("/kill", {"jobId": 2}) in executor.calls
             and ("/idleBeat", {"jobId": 1}) in executor.calls)
    executor.report(daemon, executor.runs[0])
    executor.report(daemon, executor.runs[1], 500)
    assert [lite.await_end(run)["status"] for run in (done, late)] == ["succeeded", "timed_out"]
    assert len(lite.runs()) == 2


def test_a_kill_that_had_no_effect_is_sent_again(lite, executors):
    clock, executor = lite.use_clock(), executors[0]
    daemon = admin(lite, [executor], remote())
    run_id = daemon.trigger("job")
    executor.await_run()
    executor.replies["/kill"] = {"code": 200}  # As when it overtakes the run.
    daemon.api("POST", f"/runs/{run_id}/kill")
    wait_for(lambda: executor.count("/kill"))
    executor.replies.clear()
    seconds_until_ended(lite, clock, run_id)
    assert lite.statuses() == ["killed"] and not executor.busy


def test_the_first_result_after_a_kill_was_given_up_on_is_added_to_the_record(lite, executors):
    clock, executor = lite.use_clock(), executors[0]
    daemon = admin(lite, [executor], remote())
    run_id = daemon.trigger("job")
    executor.await_run()
    daemon.api("POST", f"/runs/{run_id}/kill")
    seconds_until_ended(lite, clock, run_id)
    call_admin(daemon, "callback", [{"logId": run_id, "handleCode": code} for code in (200, 500)])
    assert lite.await_status(run_id, "killed")["message"].endswith("later it reported success")


def test_some_other_service_on_the_address_is_not_taken_for_a_busy_executor(lite, executors):
    clock, executor = lite.use_clock(), executors[0]
    daemon = admin(lite, [executor], remote())
    run_id = daemon.trigger("job")
    executor.await_run()
    executor.replies["/idleBeat"] = {"code": 404, "msg": "no such page"}
    assert seconds_until_ended(lite, clock, run_id) < 60
    assert "no such page" in lite.await_status(run_id, "interrupted")["message"]


def test_a_log_whose_end_could_not_be_fetched_says_so(lite, executors):
    executor = executors[0]
    daemon = executor.reports_to = admin(lite, [executor], remote())
    executor.replies["/log"] = None
    run_id = lite.await_status(daemon.trigger("job"), "succeeded")["id"]
    [line] = daemon.api("GET", f"/runs/{run_id}/log")["lines"]
    assert "the rest is only on the executor" in line["text"]


def test_jobs_of_two_groups_that_share_an_id_take_turns_on_one_executor(tm, executors):
    executor = executors[0]
    daemon = admin(tm, [executor], remote("a", xxl_id=7), remote("c", xxl_id=70),
                   remote("b", xxl_id=7, executor="other"))
    executor.register(daemon, "other")
    daemon.trigger("c")
    executor.await_run()
    first = daemon.trigger("a")
    executor.await_run(2)
    second = daemon.trigger("b")
    wait_for(lambda: len(executor.runs) > 2 or tm.run(second)["message"])
    assert len(executor.runs) == 2
    wait_for(lambda: f"run {first}" in (tm.run(second)["message"] or ""))
    executor.report(daemon, executor.runs[1])
    assert executor.await_run(3)["logId"] == second


def test_jobs_of_two_groups_that_share_an_id_are_routed_apart(lite, executors):
    daemon = admin(lite, executors[:2], remote("a", route="ROUND", xxl_id=7),
                   remote("b", route="ROUND", xxl_id=7, executor="other"))
    executors[2].register(daemon, "other")
    for executor in executors:
        executor.reports_to = daemon
    for job in "abab":
        lite.await_status(daemon.trigger(job), "succeeded")
    assert [len(executor.runs) for executor in executors] == [1, 1, 2]


def announce_body(daemon, path, token, length):
    """The status with which a request is refused before its body is sent."""
    connection = http.client.HTTPConnection(daemon.url.hostname, daemon.url.port, timeout=60)
    connection.request("POST", path, headers={"XXL-JOB-ACCESS-TOKEN": token,
                                              "Content-Length": str(length)})
    with connection.getresponse() as reply:
        return reply.status


def test_only_a_holder_of_the_token_may_send_a_large_batch_of_results(lite, executors):
    daemon = admin(lite, executors[:1], remote())
    run_id = daemon.trigger("job")
    executors[0].await_run()
    batch = [{"logId": run_id + i, "handleCode": 500, "handleMsg": "长" * 50000} for i in range(50)]
    assert call_admin(daemon, "callback", batch) == {"code": 200}
    lite.await_status(run_id, "failed")
    assert [announce_body(daemon, *request) for request in [
        ("/api/callback", "wrong", 2 << 20), ("/api/registry", XXL_TOKEN, 2 << 20),
        ("/api/v1/jobs/job/runs", XXL_TOKEN, 2 << 20), ("/api/callback", XXL_TOKEN, 17 << 20),
    ]] == [413] * 4
