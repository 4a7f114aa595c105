"""The sandbox does what its manual says, as seen by a client that shares no code with it."""

import gzip
import hashlib
import hmac
import http.client
import json
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest

from support.sandbox import Sandbox, SandboxError, parse_stamp, sandbox_binary, stamp

INCREMENT = "taobao.trades.sold.increment.get"
SOLD = "taobao.trades.sold.get"
FULLINFO = "taobao.trade.fullinfo.get"
BILLS = "taobao.wlb.wms.cainiao.bill.query"
TIME = "taobao.time.get"
SHOP = "1001"
FORM = {"Content-Type": "application/x-www-form-urlencoded;charset=utf-8"}
SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)


def sign(params):
    secret = Sandbox.app_secret.encode()
    joined = "".join(name + value for name, value in sorted(params.items()) if value.strip())
    if params.get("sign_method") == "md5":
        return hashlib.md5(secret + joined.encode() + secret).hexdigest().upper()
    digest = "md5" if params.get("sign_method") == "hmac" else "sha256"
    return hmac.new(secret, joined.encode(), digest).hexdigest().upper()


class Client:
    """Calls as the first shop. A parameter given as None is left out."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.key = sandbox.shops()[0]["session_key"]
        self.past = sandbox.now() - HOUR

    def signed(self, method, /, **given):
        params = {"method": method, "app_key": Sandbox.app_key, "v": "2.0", "format": "json",
                  "sign_method": "hmac-sha256", "timestamp": self.sandbox.now(),
                  "session": self.key, "fields": "tid", **given}
        texts = {name: stamp(value) if hasattr(value, "tzinfo") else str(value)
                 for name, value in params.items() if value is not None}
        return texts if "sign" in given else {**texts, "sign": sign(texts)}

    def send(self, body, query=(), verb="POST", headers=FORM, timeout=10):
        connection = http.client.HTTPConnection(self.sandbox.url.removeprefix("http://"),
                                                timeout=timeout)
        try:
            connection.request(verb, "/router/rest?" + urlencode(query), urlencode(body), headers)
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()

    def raw(self, method, /, **given):
        status, body = self.send(self.signed(method, **given))
        assert status == 200
        return body

    def call(self, method, /, **given):
        (reply,) = json.loads(self.raw(method, **given)).values()
        return reply

    def changed(self, **given):
        """Lists the hour around `past`."""
        window = {"start_modified": self.past - HOUR / 2, "end_modified": self.past + HOUR / 2}
        return self.call(INCREMENT, **{**window, **given})

    def billed(self, **given):
        """Asks for the bills of the hour around `past`."""
        window = {"start_modified_time": self.past - HOUR / 2,
                  "end_modified_time": self.past + HOUR / 2}
        return self.call(BILLS, **{**window, **given})

    def trade(self, tid, fields):
        return self.call(FULLINFO, tid=tid, fields=fields)["trade"]


def trades(reply):
    assert "code" not in reply, reply
    return reply.get("trades", {}).get("trade", [])


def tids(reply):
    return [str(trade["tid"]) for trade in trades(reply)]


def bills(reply):
    assert "code" not in reply, reply
    items = reply.get("order_info_list", {}).get("cainiao_bill_query_orderinfolist", [])
    return [item["order_info"] for item in items]


def codes(reply):
    return [code for bill in bills(reply) for code in bill["order_source_codes"]["string"]]


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def box():
    with Sandbox(shops=2) as sandbox:
        yield sandbox


@pytest.fixture
def top(box):
    return Client(box)


@pytest.mark.parametrize("method", ["md5", "hmac", "hmac-sha256"])
def test_each_signing_method_is_checked(top, method):
    params = top.signed(TIME, sign_method=method, Note="店铺 🍵+&=", blank=" ")
    assert b"time_get_response" in top.send(params)[1]
    assert b'"code":25' in top.send({**params, "Note": "changed"})[1]


def test_each_common_parameter_has_its_own_errors(top):
    now = top.sandbox.now()
    for given, code in [
        ({"method": None}, 21), ({"method": "taobao.nothing"}, 22), ({"sign": None}, 24),
        ({"sign_method": "sha1"}, 25), ({"sign_method": None}, 25), ({"session": None}, 26),
        ({"session": top.key + "0"}, 27), ({"app_key": None}, 28), ({"app_key": "1"}, 29),
        ({"timestamp": None}, 30), ({"timestamp": now - 601 * SECOND}, 31),
        ({"timestamp": now + 8 * HOUR}, 31), ({"v": None}, 32), ({"v": "1.0"}, 33),
        ({"fields": None}, 40), ({"timestamp": now + 600 * SECOND}, None),
    ]:
        assert top.call(SOLD, **given).get("code") == code, given
    assert b"<code>23</code>" in top.raw(SOLD, format="yaml")


def test_parameters_come_from_the_query_and_the_body_of_a_post_or_a_short_get(top):
    params = list(top.signed(TIME).items())
    assert b"time_get_response" in top.send(params[:4], query=params[4:])[1]
    assert b"time_get_response" in top.send({}, query=params, verb="GET")[1]
    assert b'"code":9' in top.send({}, query=top.signed(TIME, pad="x" * 1024), verb="GET")[1]
    assert b'"code":9' in top.send({}, query=params, verb="PUT")[1]
    assert b"<code>21</code>" in top.send(params, headers={"Content-Type": "text/plain"})[1]


def test_a_reply_is_xml_unless_json_or_simple_json_is_asked_for(box, top):
    planted = box.plant(SHOP, 30)[::-1]
    document = ElementTree.fromstring(top.raw(SOLD, format=None, fields="tid,orders"))
    assert [tid.text for tid in document.findall("trades/trade/tid")] == planted
    simple = json.loads(top.raw(SOLD, simplify="true", fields="tid,orders.num"))
    assert list(simple["trades"][0]["orders"][0]) == ["num"]
    assert "error_response" in json.loads(top.raw(SOLD, simplify="true", page_size=101))


def test_a_reply_is_zipped_when_asked(top):
    _, body = top.send(top.signed(TIME), headers={**FORM, "Accept-Encoding": "gzip"})
    assert "time_get_response" in json.loads(gzip.decompress(body))


def test_a_dead_or_replaced_key_fails_only_its_shop(box, top):
    box.kill_key(SHOP)
    assert top.call(SOLD)["sub_code"] == "invalid-sessionkey"
    assert top.call(SOLD, session=box.shops()[1]["session_key"])["total_results"] == 0
    assert top.call(SOLD, session=box.replace_key(SHOP))["total_results"] == 0
    assert top.call(SOLD)["code"] == 27


def test_generated_orders_match_the_truth_and_some_hide_from_the_default_types():
    with Sandbox(shops=2, orders_per_day=300) as box:
        box.freeze(wait=False)
        top, truth = Client(box), box.truth(SHOP)
        asked = {"type": ",".join({order["type"] for order in truth}), "page_size": 100,
                 "fields": "tid,status,created,modified,payment,type"}
        listed = [{**trade, "tid": str(trade["tid"]), "seller_id": SHOP} for page in range(1, 9)
                  for trade in trades(top.call(SOLD, page_no=page, **asked))]
        assert listed[::-1] == truth
        assert 0.8 * len(truth) < top.call(SOLD)["total_results"] < len(truth)
        assert all(re.fullmatch(r"\d{19}", order["tid"]) for order in truth)
        assert len({order["status"] for order in truth}) >= 4


def test_orders_appear_and_change_as_time_passes_until_frozen():
    with Sandbox(orders_per_day=500) as box:
        before = box.truth()
        box.shift_clock(6 * 3600)
        after = box.truth()
        assert len(after) > len(before) and after[:len(before)] != before
        box.freeze(wait=False)
        frozen = box.truth()
        box.shift_clock(86400)
        assert box.truth() == frozen


def test_extra_orders_arrive_in_real_time(box):
    box.switch(orders_per_second=7)
    eventually(box.truth)
    assert len(box.truth()) % 7 == 0


@pytest.mark.parametrize("silent", [False, True])
def test_extra_changes_move_modified_unless_they_are_silent(box, top, silent):
    box.plant(SHOP, created=top.past)
    box.switch(changes_per_second=1, silent_change_percent=100 * silent)
    box.shift_clock(2)
    (order,) = box.truth()
    assert order["status"] != "WAIT_SELLER_SEND_GOODS"
    assert (order["modified"] == stamp(top.past)) == silent


def test_pages_are_newest_first_with_a_total_or_has_next(box, top):
    newest_first = box.plant(SHOP, 80, modified=top.past, step_seconds=1)[::-1]
    first, last = top.changed(), top.changed(page_no=2, use_has_next="true")
    assert tids(first) + tids(last) == newest_first
    assert (first["total_results"], "has_next" in first) == (80, False)
    assert (last["has_next"], "total_results" in last) == (False, False)
    assert top.changed(use_has_next="true")["has_next"] is True
    box.switch(stray_has_next=True)
    assert top.changed()["has_next"] is False


def test_a_bad_window_or_page_is_refused_by_name_under_either_code(box, top):
    start, now = top.past - DAY, box.now()
    assert top.changed(start_modified=start, end_modified=top.past)["total_results"] == 0
    for given, name in [
        ({"start_modified": start - SECOND, "end_modified": top.past}, "end_modified"),
        ({"start_modified": start, "end_modified": start}, "end_modified"),
        ({"start_modified": now + HOUR, "end_modified": now + DAY}, "start_modified"),
        ({"start_modified": "2026-02-30 00:00:00"}, "start_modified"),
        ({"page_size": 101}, "page_size"), ({"page_no": 0}, "page_no"), ({"status": "x"}, "status"),
    ]:
        reply = top.changed(**given)
        assert (reply["code"], reply["sub_code"]) == (15, f"isv.invalid-parameter:{name}")
    assert top.changed(end_modified=now + HOUR)["total_results"] == 0
    box.switch(future_window="refuse_end", error_code=520)
    assert top.changed(end_modified=now + HOUR)["code"] == 520
    box.switch(future_window="allow", deepest_row=80)
    assert top.changed(start_modified=now + HOUR, end_modified=now + DAY)["total_results"] == 0
    assert top.changed(page_no=2)["total_results"] == 0
    assert top.changed(page_no=3)["sub_code"].endswith("gain-number-too-large")


@pytest.mark.parametrize("start, end, kept", [
    ("closed", "closed", [3, 2, 1]), ("open", "closed", [3, 2]), ("closed", "open", [2, 1])])
def test_each_bound_is_open_or_closed(box, top, start, end, kept):
    planted = box.plant(SHOP, 5, modified=top.past - SECOND, step_seconds=1)
    box.switch(start_bound=start, end_bound=end)
    first, last, expected = top.past, top.past + 2 * SECOND, [planted[i] for i in kept]
    assert tids(top.changed(start_modified=first, end_modified=last)) == expected
    assert tids(top.call(SOLD, start_created=first, end_created=last)) == expected


def test_types_and_statuses_filter_the_lists(box, top):
    fixed = box.plant(SHOP, modified=top.past, status="TRADE_CLOSED")
    secret = box.plant(SHOP, modified=top.past, type="brand_new", status="WAIT_BUYER_PAY")
    fenxiao = box.plant(SHOP, modified=top.past, type="fenxiao")
    assert tids(top.changed()) == tids(top.changed(type="guarantee_trade,nonsense")) == fixed
    assert tids(top.changed(type="fixed,brand_new", status="ALL_WAIT_PAY")) == secret
    assert tids(top.changed(type="fixed,brand_new", status="ALL_CLOSED")) == fixed
    assert tids(top.changed(type="fixed,fenxiao", status="WAIT_SELLER_SEND_GOODS")) == fenxiao
    assert tids(top.call(SOLD, type="fenxiao")) == []
    box.switch(unknown_type="refuse")
    assert top.changed(type="fixed,nonsense")["sub_code"] == "isv.invalid-parameter:type"


def test_an_order_too_old_or_of_another_shop_does_not_exist(box, top):
    (old,) = box.plant(SHOP, created=top.past - 90 * DAY, modified=top.past)
    (foreign,) = box.plant("1002", modified=top.past)
    assert tids(top.changed()) == []
    for tid in old, foreign, int(foreign) + 1, 1:
        assert top.call(FULLINFO, tid=tid)["sub_code"] == "isv.trade-not-exist"
    box.switch(reach_days=91)
    assert tids(top.changed()) == [old]


def read_pages(top, pages):
    return {tid for page in pages for tid in tids(top.changed(page_no=page, page_size=50))}


def test_shuffled_ties_make_paging_lose_orders(box, top):
    planted = set(box.plant(SHOP, 250, modified=top.past))
    assert read_pages(top, range(1, 6)) == planted
    box.switch(shuffle_ties=True)
    assert read_pages(top, range(1, 6)) < planted


@pytest.mark.parametrize("switch, pages, loses", [
    ("changes_per_page", range(1, 6), True), ("changes_per_page", range(5, 0, -1), False),
    ("arrivals_per_page", range(5, 0, -1), True)])
def test_changes_between_pages_defeat_forward_paging_and_arrivals_backward(
        box, top, switch, pages, loses):
    planted = box.plant(SHOP, 250, modified=top.past, step_seconds=1)
    box.switch(**{switch: 10})
    seen = read_pages(top, pages)
    stayed = {order["tid"] for order in box.truth() if order["modified"] == order["created"]}
    assert bool(stayed.intersection(planted) - seen) == loses


def test_a_lagging_order_or_change_reaches_fullinfo_before_the_lists(box, top):
    (tid,) = box.plant(SHOP, modified=top.past, lag_ms=100_000)
    assert tids(top.changed()) == [] and top.trade(tid, "tid") == {"tid": int(tid)}
    box.shift_clock(100)
    box.change(tid, status="TRADE_CLOSED", lag_ms=100_000)
    assert trades(top.changed(fields="status")) == [{"status": "WAIT_SELLER_SEND_GOODS"}]
    assert top.trade(tid, "status") == {"status": "TRADE_CLOSED"}
    wait = box.freeze(wait=False) - box.now()
    box.shift_clock(wait.seconds)
    assert wait > 90 * SECOND and tids(top.changed()) == []


def test_the_lag_switch_delays_generated_orders(box, top):
    box.switch(lag_ms=500_000, orders_per_second=100)
    box.shift_clock(2)
    every_type = ",".join({order["type"] for order in box.truth()})
    assert top.call(SOLD, type=every_type)["total_results"] < len(box.truth()) / 2


def test_a_silent_change_keeps_its_place_in_the_list(box, top):
    silent, loud = box.plant(SHOP, 2, modified=top.past)
    box.change(silent, status="TRADE_FINISHED", silent=True)
    assert parse_stamp(box.change(loud)["modified"]) >= top.past + HOUR
    assert trades(top.changed(fields="tid,status")) == [
        {"tid": int(silent), "status": "TRADE_FINISHED"}]


def test_an_empty_page_takes_each_form(box, top):
    assert "trades" not in top.changed()
    for form, value in [("empty_object", {}), ("empty_list", {"trade": []}), ("bare_list", [])]:
        box.switch(empty_page=form)
        assert top.changed()["trades"] == value
    box.switch(empty_page=None)
    assert "trades" not in top.changed()


def test_fields_are_chosen_and_lists_have_fewer_and_on_sale_days_fewer_still(box, top):
    (tid,) = box.plant(SHOP, modified=top.past, status="TRADE_FINISHED")
    receiver = "created,receiver_name,receiver_address,receiver_mobile,receiver_phone"
    fields = f"tid,tid_str,seller_memo,payment,commission_fee,orders,{receiver}"
    (listed,), full = trades(top.changed(fields=fields)), top.trade(tid, fields)
    assert set(full) - set(listed) == {"tid_str", "seller_memo"} and "oaid" in listed
    assert top.trade(tid, "oaid,tid_str") == {"tid_str": tid}
    box.switch(thin_lists=True, ids_as_text=True)
    assert trades(top.changed(fields=fields)) == [{"tid": tid, "created": stamp(top.past)}]
    assert set(full) - set(top.trade(tid, fields)) == {"commission_fee"}


def test_sub_orders_add_up_and_only_a_lone_one_shares_the_tid_and_the_postage(box, top):
    box.plant(SHOP, 40)
    listed = trades(top.call(SOLD, fields="tid,num,payment,post_fee,orders"))
    for trade in listed:
        items = trade["orders"]["order"]
        lone = len(items) == 1
        postage = 0 if lone else Decimal(trade["post_fee"])
        goods = sum(Decimal(item["payment"]) for item in items)
        assert goods + postage == Decimal(trade["payment"])
        assert (items[0]["oid"] == trade["tid"]) == ("num" in trade) == lone
    assert {len(trade["orders"]["order"]) for trade in listed} == {1, 2, 3}


@pytest.mark.parametrize("flaw, fields, sent", [
    ("control_characters", "buyer_nick", b"\r\n"), ("bad_bytes", "orders.title", b"\xff"),
    ("bad_date", "created", b"0000-00-00"), ("bad_payment", "payment", "面议".encode())])
def test_a_flaw_is_sent_raw_until_it_is_repaired(box, top, flaw, fields, sent):
    (tid,) = box.plant(SHOP, flaw=flaw)
    assert sent in top.raw(SOLD, fields=fields)
    assert sent in top.raw(FULLINFO, tid=tid, fields=fields)
    box.change(tid, repair=True)
    assert sent not in top.raw(SOLD, fields=fields)


def test_broken_text_can_be_spread_over_all_orders(box, top):
    box.plant(SHOP, 40)
    box.switch(broken_text_percent=50)
    body = top.raw(SOLD, fields="buyer_nick")
    assert b"\x01" in body and b"\xff" in body and b"**" in body


def test_a_call_over_the_rate_bans_that_method_for_a_while(box, top):
    box.switch(calls_per_second=3, ban_seconds=300)
    eventually(lambda: "code" in top.call(SOLD))
    box.switch(calls_per_second=None)
    refusal = top.call(SOLD)
    assert refusal["code"] == 7
    assert refusal["sub_code"] == "accesscontrol.limited-by-api-access-count"
    assert re.fullmatch(r"This ban will last for (300|29\d) more seconds", refusal["sub_msg"])
    assert "time" in top.call(TIME)
    box.shift_clock(300)
    assert "code" not in top.call(SOLD)
    stats = box.stats()
    assert stats["calls_while_banned"] == 1 and stats["most_calls_per_second"] >= 4


def test_a_spent_quota_bans_everything_until_beijing_midnight(box, top):
    now = box.now()
    box.shift_clock(int((now.replace(hour=23, minute=0, second=0) + DAY - now).total_seconds()))
    box.switch(daily_quota=2)
    assert [top.call(TIME).get("code") for _ in range(3)] == [None, None, 7]
    refusal = top.call(SOLD)
    assert refusal["sub_code"] == "accesscontrol.limited-by-app-access-count"
    assert 3500 < int(refusal["sub_msg"].split()[-3]) <= 3600
    box.shift_clock(3600)
    assert "time" in top.call(TIME)


def test_a_ban_can_be_ordered_and_lifted(box, top):
    box.ban(60, sub_code="isp.call-limited", method=SOLD)
    assert top.call(SOLD)["sub_code"] == "isp.call-limited" and "time" in top.call(TIME)
    box.ban(0)
    assert "code" not in top.call(SOLD)


@pytest.mark.parametrize("kind, symptom", [
    ("reset", ConnectionResetError), ("cut_wire", http.client.IncompleteRead),
    ("cut_json", json.JSONDecodeError), ("not_json", json.JSONDecodeError)])
def test_a_fault_breaks_one_call(box, top, kind, symptom):
    box.plant(SHOP)
    box.fault(kind)
    with pytest.raises(symptom):
        top.call(SOLD)
    assert (box.stats()["errors"], box.stats()["versions_listed"]) == ({kind: 1}, 0)
    assert top.call(SOLD)["total_results"] == 1


def test_a_hung_call_blocks_neither_other_calls_nor_the_exit(box, top):
    box.fault("hang", ms=3_600_000)
    with pytest.raises(TimeoutError):
        top.send(top.signed(TIME), timeout=0.2)
    assert "time" in top.call(TIME)


def test_a_fault_can_be_an_http_error_a_missing_count_or_a_stale_order(box, top):
    (tid,) = box.plant(SHOP, created=top.past - HOUR, modified=top.past)
    box.fault("stale")
    box.fault("no_count")
    box.fault("http_error", status=503)
    assert top.send(top.signed(TIME))[0] == 503
    assert list(top.changed()) == ["request_id"]
    assert top.trade(tid, "modified") == {"modified": stamp(top.past - HOUR)}
    assert top.trade(tid, "modified") == {"modified": stamp(top.past)}


def test_a_fault_strikes_only_the_calls_that_it_names(box, top):
    good, bad = box.plant(SHOP, 2)
    box.fault("error", percent=100, seller_id="1002", code=10, sub_code="")
    box.fault("error", percent=100, tid=bad, code=520, sub_code="isp.odd", sub_msg="奇怪")
    box.fault("error", percent=100, page_size_over=50)
    box.fault("error", method=TIME, skip=1, count=2)
    assert [top.call(TIME).get("code") for _ in range(4)] == [None, 15, 15, None]
    assert top.call(FULLINFO, tid=bad)["sub_msg"] == "奇怪" and top.trade(good, "tid")
    assert "code" not in top.call(SOLD, page_size=50)
    assert top.call(SOLD, page_size=51)["sub_code"] == "isp.remote-service-timeout"
    other_shop = top.call(SOLD, session=box.shops()[1]["session_key"])
    assert set(other_shop) == {"code", "msg", "request_id"}
    box.clear_faults()
    assert top.trade(bad, "tid")


def test_faults_by_chance_repeat_with_the_seed():
    def outcomes(seed):
        with Sandbox(seed=seed) as box:
            box.fault("error", percent=30)
            top = Client(box)
            return ["code" in top.call(TIME) for _ in range(40)]
    first = outcomes(1)
    assert 4 <= sum(first) <= 20 and first == outcomes(1) != outcomes(2)


def test_slow_replies_overlap(box, top):
    box.switch(latency_ms=1000)
    params, started = top.signed(TIME), time.monotonic()
    with ThreadPoolExecutor(4) as pool:
        assert [status for status, _ in pool.map(top.send, [params] * 4)] == [200] * 4
    assert time.monotonic() - started >= 0.99 and box.stats()["most_in_flight"] == 4


def test_a_shifted_clock_refuses_true_timestamps_unless_it_is_told_to_bear_them(box, top):
    before = box.now()
    box.shift_clock(-3600)
    assert top.call(TIME, timestamp=before)["code"] == 31
    box.switch(timestamp_tolerance_seconds=7200)
    assert parse_stamp(top.call(TIME, timestamp=before)["time"]) < before - HOUR / 2


def test_statistics_tell_new_versions_from_repeats_even_across_a_reset(box, top):
    tid, _ = box.plant(SHOP, 2)
    for _ in range(2):
        top.call(SOLD)
        top.trade(tid, "tid")
    box.change(tid)
    top.call(SOLD)
    top.trade(tid, "tid")
    stats = box.stats()
    assert (stats["calls"], stats["versions_listed"], stats["fullinfo_repeats"]) == (6, 3, 1)
    assert (stats["by_method"], stats["by_shop"]) == ({SOLD: 3, FULLINFO: 3}, {SHOP: 6})
    box.reset_stats()
    top.trade(tid, "tid")
    assert (box.stats()["calls"], box.stats()["fullinfo_repeats"]) == (1, 1)


def test_the_truth_comes_in_pages_and_includes_an_added_shop(box):
    assert box.add_shop(name="新店", orders_per_day=50)["seller_id"] == "1003"
    box.freeze(wait=False)
    first = box.control("GET", "truth", limit=10)
    rest = box.control("GET", "truth", after=first["next"])
    assert len(first["orders"]) == 10 and first["orders"] + rest["orders"] == box.truth("1003")


@pytest.mark.parametrize("act, words", [
    (lambda box: box.switch(shufle_ties=True), 'did you mean "shuffle_ties"'),
    (lambda box: box.plant("9"), "no shop 9"), (lambda box: box.change("9"), "no order 9"),
    (lambda box: box.plant(SHOP, created="1900-01-01 00:00:00"), "between 1970 and 2106"),
    (lambda box: box.fault("fire"), "must be one of error"),
    (lambda box: box.add_shop(orders_per_day=5_000_000, days=9), "more than 5000000 orders"),
    (lambda box: box.control("GET", "nothing"), "no GET /sandbox/nothing")])
def test_bad_control_input_is_refused_with_its_cause(box, act, words):
    with pytest.raises(SandboxError, match=words):
        act(box)


@pytest.mark.parametrize("words, status, said", [
    (["--help"], 0, "--orders-per-day"), (["--shop", "1"], 2, 'did you mean "shops"'),
    (["--days"], 2, "try --help"), (["--listen", "nowhere"], 2, "must end in a port")])
def test_the_command_line_explains_itself(words, status, said):
    ran = subprocess.run([sandbox_binary(), *words], capture_output=True, text=True, timeout=30)
    assert ran.returncode == status and said in ran.stdout + ran.stderr


def test_a_hidden_order_is_in_no_list_until_it_surfaces_with_its_old_times(box, top):
    (tid,) = box.plant_hidden(SHOP, created=top.past)
    box.change(tid, modified=top.past + SECOND)
    assert tids(top.changed()) == tids(top.call(SOLD)) == []
    assert top.trade(tid, "tid") == {"tid": int(tid)}
    assert [order["tid"] for order in box.truth()] == [tid]
    box.reveal(tid)
    assert tids(top.call(SOLD)) == [tid]
    assert trades(top.changed(fields="modified")) == [{"modified": stamp(top.past + SECOND)}]


def test_bills_come_fifty_to_a_page_within_their_shop_and_window(box, top):
    planted = box.bill(SHOP, box.plant(SHOP, 70), modified=top.past, step_seconds=1)
    box.bill(SHOP, ["1"], modified=top.past - HOUR)
    box.bill("1002", ["2"], modified=top.past)
    pages = [top.billed(page_no=number) for number in (1, 2, 3)]
    assert [(page["total_count"], len(bills(page))) for page in pages] == [
        (70, 50), (70, 20), (70, 0)]
    assert codes(pages[0]) + codes(pages[1]) == planted[::-1]
    assert len({bill["cn_order_code"] for page in pages for bill in bills(page)}) == 70
    assert top.billed(page_size=51)["sub_code"] == "isv.invalid-parameter:page_size"
    assert top.billed(end_modified_time=None)["code"] == 40


def test_bills_name_sub_orders_suffixed_codes_other_channels_and_nothing(box, top):
    planted = box.plant(SHOP, 20)
    oids = box.bill(SHOP, planted, form="sub_order", together=True, modified=top.past)
    assert oids != planted
    assert oids == [str(top.trade(tid, "orders")["orders"]["order"][-1]["oid"]) for tid in planted]
    box.bill(SHOP, planted[:1], form="suffixed", order_source=213, modified=top.past)
    box.bill(SHOP, ["JD<7>"], order_source=203, modified=top.past)
    box.bill(SHOP, order_type=601, modified=top.past)
    assert [(bill.get("order_source"), bill.get("order_source_codes"))
            for bill in bills(top.billed())] == [
        (None, None), (203, {"string": ["JD<7>"]}), (213, {"string": [planted[0] + "-1"]}),
        (201, {"string": oids})]
    assert top.billed(order_type=601)["total_count"] == 1
    xml = top.raw(BILLS, format="xml", start_modified_time=top.past, end_modified_time=top.past)
    assert "JD<7>" in [code.text for code in ElementTree.fromstring(xml).iter("string")]


def test_an_interrupt_ends_it_cleanly(box):
    box.process.send_signal(signal.SIGINT)
    assert box.process.wait(30) == 0
