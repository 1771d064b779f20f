import json
import sys

import pytest

from memory_hygiene.judge import prompts
from tests.helpers import TODAY, entry, found, tree
from tests.judge import real_agent
from tests.judge.loop import FALSE, HOLDS, asked, ids_in, verdict


def many(project, pages):
    for page in range(pages):
        lines = "".join(f"- Page {page} has a step {number}.\n" for number in range(prompts.SHOWN.questions))
        project.page(f"p{page}.md", lines, age=40, index=False)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_an_api_gets_the_questions_with_their_code_and_is_not_asked_twice(shop, model, provider):
    model.reply, flags = FALSE, model.flags(judge_provider=provider, judge_model="gpt-5")
    (question,) = asked(shop)
    report = shop.scan(**flags)
    assert found(report, "disputed") and "+Refunds are rounded to cents." in report.proposals[0].diff
    assert shop.scan(**flags).findings == shop.scan().findings == report.findings
    ((_, _, body),) = model.requests
    assert ids_in(model.questions[0]) == [question["id"]] and "ROUND_HALF_EVEN" in model.questions[0]
    assert "temperature" not in body and ("max_tokens" in body) == (provider == "anthropic")
    assert str(shop.path) not in json.dumps(body)


def test_a_providers_answers_pass_the_same_checks(shop, model):
    model.reply = HOLDS | {"quotes": [{"path": "src/refunds.py", "text": "invented words"}]}
    report = shop.scan(**model.flags())
    assert entry(report, "refunds.md").verdict == "UNVERIFIABLE"
    assert "Refused 1 of the judge's answers: src/refunds.py does not say" in " ".join(report.skipped)


def test_no_secret_and_no_file_outside_the_tracked_project_is_sent(project, model, tmp_path):
    token = "ghp_" + "a1B2c3D4e5" * 4
    (tmp_path / "outside.py").write_text("PRIVATE outside\n")
    (project.path / "link.py").symlink_to(tmp_path / "outside.py")
    project.write("deploy.py", f"SHARED = '{token}'\n")
    project.write("prod.env", "PRIVATE tracked\n")
    project.commit()
    project.write("local.py", "PRIVATE untracked\n")
    files = ("link.py", "../outside.py", f"{tmp_path}/outside.py", "prod.env", ".git/config", "local.py", "deploy.py")
    project.page("deploy.md", "".join(f"- Use {token} with `{each}` daily.\n" for each in files), age=40)
    project.scan(**model.flags())
    (question,) = model.questions
    assert "SHARED = 'ghp_••••" in question
    assert not [text for text in (token[4:12], "PRIVATE", "[core]") if text in question]


def test_each_run_gets_further_even_past_what_the_model_fails_at(project, model):
    many(project, 3)
    model.script = [{"text": "no"}]
    report = project.scan(**model.flags(judge_budget=1))
    assert "40 questions, as the budget is spent" in " ".join(report.skipped)
    project.scan(**model.flags(judge_budget=2))
    assert {each["path"][-5:] for each in asked(project)} == {"p0.md"}


def test_the_task_is_retried_and_asks_only_what_is_left(shop, model, cli, monkeypatch):
    many(shop, 1)
    for name, value in {"JUDGE_API": model.url, "JUDGE_MODEL": "m", "RETRY_DELAY": 0, "HTTP_RETRIES": 0}.items():
        monkeypatch.setenv(f"MEMORY_HYGIENE_{name}", str(value))
    model.reply, model.script = HOLDS, [{}, {"status": 503}]
    before = tree(shop.memory)
    status, output, _ = cli("run", shop.memory, "--judge", "--offline", "--as-of", TODAY, "--format", "json")
    first, failed, retried = map(ids_in, model.questions)
    assert retried == failed and not set(first) & set(failed)
    report = json.loads(output)
    assert status == 0 and [(each["verdict"], each["answered"]) for each in report["entries"]] == [
        ("VERIFIED", 20),
        ("VERIFIED", 1),
    ]
    assert "stamp" in [each["rule"] for each in report["proposals"]] and tree(shop.memory) == before


def test_a_missing_agent_leaves_the_mechanical_results(shop):
    report = shop.scan(judge=True, judge_provider="claude-code", judge_program=str(shop.path / "none"))
    assert "The judge was not asked: judge-program is" in " ".join(report.skipped)
    assert report.entries == shop.scan().entries


@pytest.mark.slow
def test_the_real_claude_code_reads_the_copy_and_its_answers_become_receipts(shop, home):
    def script(prompt):
        fields = {"exists": [], "absent": [], "reason": "", "wrong": "", "rewrite": "", "remove": False}
        said = real_agent.answer({"answers": [{"ids": ids_in(prompt), **fields, **HOLDS}]})
        return [[real_agent.use("Read", file_path="src/refunds.py")], said]

    real = real_agent.RealAgent(home)
    scan = [sys.executable, "-m", "memory_hygiene", "scan", "--judge", "--offline", "--as-of", TODAY]
    done = real.run(scan, script, cwd=shop.path)
    assert "settled 1 of 1 question in 1 call: 1 holds" in done.stdout, done.stdout + done.stderr
    assert "return amount / 50" in real.sent and verdict(shop) == "VERIFIED"
