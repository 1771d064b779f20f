"""A suite passes on nulls and on an empty frame unless it is told not to, so each expectation is shown to fail."""

import pytest

from memory_hygiene.changes import snapshot
from memory_hygiene.changes.apply import about_to_change
from memory_hygiene.pipeline.measure import Departure, recount
from memory_hygiene.state.runlog import COUNTS

pytestmark = [pytest.mark.xdist_group("flow"), pytest.mark.slow]

# For each gate: (a row's first cell holds this text, column, spoiled value)
SPOILERS = {
    "roots": [("memory", "state", "None"), ("nowhere", "entries", 0.0), ("memory", "entries", None)],
    "roster": [
        ("login", "page", "{memory}/money.md"),
        ("login", "on_disk", False),
        ("login", "freshness", "None"),
        ("login", "age_days", None),
        ("login", "freshness", "AGE-UNKNOWN"),
        ("login", "age_days", 14.0),
        ("manners", "age_days", 91.0),
    ],
    "verdicts": [("task", "result", "FAILED"), ("STALE", "result", "NOT-CHECKED"), ("STALE", "evidence", "")],
    "snapshot": [("tarball", "found", "cut"), ("root", "found", "absent"), ("file", "found", "0")],
    "counts": [("count", "value", "'0'"), ("count", "measured", "7"), ("page", "measured", "missing")],
}


@pytest.mark.parametrize("name", SPOILERS)
def test_every_expectation_holds_on_a_sound_run_and_can_fail(name, drifted):
    from dataclasses import replace

    from memory_hygiene.expectations import counts, roots, roster, verdicts
    from memory_hygiene.expectations import snapshot as snapshots

    report, zeros = drifted.scan(drifted.memory, drifted.path / "nowhere"), dict.fromkeys(COUNTS, 0)
    fresh, composed = recount(report.roots, drifted.settings()), about_to_change(report.proposals, report.roots)
    gate = {
        "roots": lambda: roots.gate(report.roots, fresh),
        "roster": lambda: roster.gate(report.entries, fresh),
        "verdicts": lambda: verdicts.gate(report.entries, [("verify", "")], fresh),
        "snapshot": lambda: snapshots.gate(snapshot.take(report.roots, drifted.state), report.roots, composed),
        "counts": lambda: counts.gate([counts.Counts(None, zeros, zeros)], [Departure(drifted.memory, "abc", True)]),
    }[name]()
    assert all(each.passed for each in gate.validate())

    frames = [gate.frame.iloc[:0]]
    for text, column, value in SPOILERS[name]:
        frames.append(frame := gate.frame.copy())
        row = frame.index[frame.iloc[:, 0].str.rsplit("/", n=1).str[-1].str.contains(text)][0]
        frame.loc[row, column] = value.format(memory=drifted.memory) if isinstance(value, str) else value
    failures = [{each.says for each in replace(gate, frame=frame).validate() if not each.passed} for frame in frames]

    assert all(failures)
    assert set().union(*failures) == {each.description for each in gate.expectations}
