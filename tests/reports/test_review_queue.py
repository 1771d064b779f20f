from memory_hygiene.reports import causes, review_page
from memory_hygiene.reports.summary import Names


def test_only_a_false_statement_may_be_history(drifted):
    drifted.page("keys.md", "Deploy with the token ghp_" + "a1B2c3D4e5F6" * 3 + ".")
    drifted.page("lost.md", "Answer in full sentences.", index=False)
    report = drifted.scan()
    offered = {each.rule: causes.may_be_history(each) for each in report.proposals}
    assert (offered["path-gone"], offered["secret"], offered["orphan"]) == (True, False, False)
    rows = [review_page._row(each, Names(report.roots)) for each in report.proposals]
    assert [bool(row.get("history")) for row in rows] == [each.rule == "path-gone" for each in report.proposals]
