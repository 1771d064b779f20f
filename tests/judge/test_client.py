import pytest

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.judge.endpoint import endpoint_of
from tests.helpers import command

NOT_JSON = "not the JSON"


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"hang": True}, "did not answer in"),
        ({"text": "Sure! All pages look great."}, NOT_JSON),
        ({"text": '{"answers": "none"}'}, NOT_JSON),
        ({"text": None}, NOT_JSON),
        ({"body": "<html>"}, NOT_JSON),
        ({"body": "[" * 100_000}, NOT_JSON),
        ({"cut": True}, "cut off"),
        ({"status": 400, "body": '{"error": {"message": "context too small"}}'}, "400: context too small"),
        ({"status": 307, "headers": {"location": "/elsewhere"}}, "never followed"),
        ({"status": 429, "headers": {"retry-after": "3600"}}, "429"),
    ],
)
def test_a_failing_model_leaves_the_mechanical_results_standing(project, model, provider, step, cause):
    project.page("freeze.md", "No merges.", age=40, expires="2026-01-01")
    model.script = [step]
    flags = model.flags(judge_provider=provider, judge_timeout=0.3 if "hang" in step else 30)
    judged, plain = project.scan(**flags), project.scan()
    assert (judged.entries, judged.findings) == (plain.entries, plain.findings)
    (line,) = set(judged.skipped) - set(plain.skipped)
    assert cause in line and line.startswith("The judge left out")
    assert len(model.requests) <= 1


def test_a_failure_is_not_remembered_and_retries_count_against_the_budget(project, model):
    project.page("a.md", "Use tabs.")
    model.script = [{"status": 503}] * 3
    assert "503" in " ".join(project.scan(**model.flags(judge_budget=2)).skipped)
    assert len(model.requests) == 2
    assert "settled 1 of 1 question in 2 calls" in " ".join(project.scan(**model.flags()).remarks)


def test_a_model_that_only_talks_nonsense_is_given_up(project, model):
    for number in range(5):
        project.page(f"p{number}.md", "".join(f"- Note {each}.\n" for each in range(20)), age=40, index=False)
    model.script = [{"text": "no"}] * 5
    assert f"100 questions, as its answer was {NOT_JSON}" in " ".join(project.scan(**model.flags()).skipped)
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    ("provider", "path", "header", "shape"),
    [
        ("openai", "/v1/chat/completions", "authorization", "response_format"),
        ("anthropic", "/v1/messages", "x-api-key", "output_config"),
    ],
)
def test_only_the_judges_own_key_goes_to_another_server(project, model, monkeypatch, provider, path, header, shape):
    project.page("a.md", "Use tabs.")
    monkeypatch.setenv("OPENAI_API_KEY", "providers-own")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "providers-own")
    model.script = [{"status": 401}, {"status": 401, "body": '{"error": {"message": "wrong: judges-own"}}'}]
    project.scan(**model.flags(judge_provider=provider))
    monkeypatch.setenv("MEMORY_HYGIENE_JUDGE_KEY", "judges-own")
    report = project.scan(**model.flags(judge_provider=provider))
    (_, without, _), (asked, headers, body) = model.requests
    assert "providers-own" not in f"{without}{headers}"
    assert headers[header].endswith("judges-own")
    assert "401: wrong: ••••" in " ".join(report.skipped)
    assert asked == path and shape in body


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("https://api.openai.com/v1", "own"),
        ("http://api.openai.com/v1", ""),
        ("https://api.openai.com.example.invalid/v1", ""),
        ("https://api.openai.com@example.invalid/v1", ""),
    ],
)
def test_a_providers_key_is_for_its_own_host(project, monkeypatch, address, key):
    monkeypatch.setenv("OPENAI_API_KEY", "own")
    assert endpoint_of(project.settings(offline=False, judge_model="m", apis={"judge": address})).key == key


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"apis": {"judge": "https://127.0.0.1.example.invalid"}}, "--offline"),
        ({"judge_provider": "anthropic"}, "--offline"),
        ({}, "set MEMORY_HYGIENE_JUDGE_API"),
        ({"apis": {"judge": "localhost:8080"}}, "not an http"),
        ({"apis": {"judge": "http://[::1]:port"}}, "not an http"),
        ({"apis": {"judge": "http://localhost"}}, "set MEMORY_HYGIENE_JUDGE_MODEL"),
    ],
)
def test_nothing_may_be_sent(project, flags, cause):
    with pytest.raises(HygieneError, match=cause):
        endpoint_of(project.settings(**flags))


def test_offline_opens_no_connection_to_a_remote_judge(project, monkeypatch):
    monkeypatch.setattr("httpx.Client", lambda **_: pytest.fail("a connection was prepared"))
    project.page("a.md", "Use tabs.")
    report = project.scan(judge=True, judge_model="m", apis={"judge": "https://example.invalid"})
    assert "The judge was not asked: --offline is set, and example.invalid is not this machine" in report.skipped


def test_the_judge_is_off_until_asked_for_and_a_proxy_never_carries_loopback(project, model, monkeypatch):
    project.page("a.md", "Use tabs.")
    monkeypatch.setenv("MEMORY_HYGIENE_JUDGE_API", model.url)
    monkeypatch.setenv("MEMORY_HYGIENE_JUDGE_MODEL", "m")
    monkeypatch.setenv("http_proxy", model.url)
    monkeypatch.setenv("no_proxy", "")
    command("scan", project.memory, "--offline")
    assert model.requests == []
    assert command("scan", project.memory, "--offline", "--judge").returncode == 0
    assert [path for path, _, _ in model.requests] == ["/v1/chat/completions"]  # a proxy is given the whole address
