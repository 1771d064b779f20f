import pytest

from tests.helpers import found


@pytest.fixture(autouse=True)
def queues(project):
    project.page("queue-old.md", "Jobs go through a cron table.", superseded_by="queue-mid")
    project.page("queue-mid.md", "A list in Redis holds them.")
    project.page("queue-new.md", "A broker hands out the work. See [[queue-old]].", supersedes="queue-mid")


def test_links_are_pointed_at_the_end_of_the_chain(project, mend):
    project.page("legacy.md", "Superseded by [[queue-old]].")
    page = project.page(
        "mailer.md", "To send mail, follow [[queue-old]].\n\nRead [legacy](legacy.md) or `queue-old.md`."
    )
    assert {each.path for each in found(project.scan(), "link-superseded")} == {page}
    mend("link-superseded")
    assert page.read_text().endswith("follow [[queue-new]].\n\nRead [queue-new](queue-new.md) or `queue-new.md`.\n")


@pytest.mark.parametrize(
    "text",
    [
        "We used to follow [[queue-old]].",
        "The earlier design is in [[queue-old]].",
        "[[queue-old]] became [[queue-new]].",
        "## History\n\n- [[queue-old]]",
        "For background, see [[queue-old]].",
        "~~Follow [[queue-old]].~~",
    ],
)
def test_history_is_no_fault(project, text):
    project.page("mailer.md", text)
    assert not found(project.scan(), "link-superseded")


@pytest.mark.parametrize(
    ("text", "is_mended"),
    [
        ("If the mail was not sent, follow [[queue-old]].", True),
        ("For background jobs, follow [[queue-old]].", True),
        ("Jobs go through a cron table, as [[queue-old]] says.", False),  # the successor says no such thing
    ],
)
def test_an_order_is_no_history_and_a_retelling_gets_no_new_source(project, text, is_mended):
    project.page("mailer.md", text)
    (finding,) = found(project.scan(), "link-superseded")
    assert bool(finding.repair) == is_mended


@pytest.mark.parametrize(
    ("fields", "link", "severity"),
    [
        ({"status": "retired"}, "[[gone]]", "warning"),
        ({"status": "closed"}, "[[gone]]", "note"),
        ({"superseded_by": "[queue-new, mail]"}, "[[gone]]", "warning"),
        ({"superseded_by": "queue-new"}, "[this](gone.md#retries)", "warning"),
    ],
)
def test_without_one_sure_target_there_is_no_repair(project, fields, link, severity):
    project.page("gone.md", "Text.", **fields)
    project.page("mail.md", "Other text.")
    project.page("mailer.md", f"To send mail, follow {link}.")
    (finding,) = found(project.scan(), "link-superseded")
    assert (finding.severity, finding.repair) == (severity, None)
