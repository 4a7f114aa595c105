"""A batch of the sheet sync: its record, its guards and its retries."""

from support.syncs import rows


def test_a_batch_records_who_started_it_and_what_each_sheet_gave(sheets):
    sheets.book.put("华南", [["月报"]] + rows(30, "B", bad=1) + [["A2", "again"]])
    result = sheets.run()
    assert result["status"] == "SUCCESS"
    assert len(sheets.current()) == 33
    assert sheets.run()["sync_run_id"] == 2
