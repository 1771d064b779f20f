import pytest

from memory_hygiene.text import secrets
from tests.helpers import found

BODY = "aB3dE5gH7jK9mN1p" + "Q3sT5vW7yZ9bC1dE3fG5"
WORD = "Tr0ub4" + "dor&3"[:3] + "!x"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("use ", "gh" + "p_" + BODY, " to push"),
        ("令牌是", "gh" + "p_" + BODY, "。"),
        ("id ", "AK" + "IA" + "Q3ST5VW7YZ2BC4DE", "."),
        ("aws_secret_access_key = ", "wJalr/" + BODY[:34], ""),
        ("`", "sk-" + "ant-api03-" + BODY, "`"),
        ("", "gs" + "k_" + BODY, ""),
        ("", "sk_" + "live_" + BODY, ""),
        ("", "xo" + "xb-1234567890-" + BODY, ""),
        ("", "S" + "G." + BODY[:22] + "." + BODY + BODY[:7], ""),
        ("bot ", "123456789:" + "AA" + BODY[:33], ""),
        ("postgres://app:", "p@ss" + "w0rd", "@db.internal/app"),
        ("https://host.test/a?x=1&access_token=", BODY, "&y=2"),
        ("https://", BODY, "@host.test/repo.git"),
        ("Authorization: Bearer ", BODY, "."),
        ("DB_PASSWORD=", "sword" + "fish", ""),
        ("The password is ", "hunter" + "2", "."),
        ("The admin password for staging is `", WORD, "`."),
        ("**Password:** ", WORD, ""),
        ("log in with password `", WORD, "`"),
        ("The password is ", "Pa$$" + "w0rd9", ""),
        ('The password is "', "correct horse " + "battery staple", '"'),
        ("数据库密码：", WORD, "，别外传"),
        ("curl -s -u deploy:", WORD, " https://host.test"),
        ("The deploy token is ", BODY, ", keep it"),
        ('"api_key": "', "0f3c9a7be41d" + "4c2f8a6b5d7e9f1a3c5b", '"'),
        ("Pay with ", "4539 1488 " + "0343 6467", "."),
        ("Company card: ", "45391488" + "03436467", ""),
        ("IBAN ", "DE89 3704 0044 " + "0532 0130 00", " BIC"),
        ("IBAN ", "BE68 5390 " + "0754 7034", " BIC"),
        ("Her SSN is ", "219-09-" + "9999", ""),
        ("Passport number: ", "X12" + "34567", ""),
        ("-----BEGIN RSA " + "PRIVATE KEY-----\n", f"{BODY}\n{BODY}\nab==", "\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_a_secret_is_found_whole_and_alone(before, secret, after):
    text = before + secret + after
    assert [text[start:end] for _, start, end in secrets.find(text)] == [secret]
    assert not secrets.find(secrets.mask(text))
    assert not secrets.find(before + "REDACTED" + after)


@pytest.mark.parametrize(
    "kind", ["api", "access", "secret", "private", "account", "auth", "app", "license", "master", "signing", "role"]
)
def test_a_key_is_found_under_each_label(kind):
    for label in (f"{kind} key", f"{kind.upper()}_KEY", f"{kind} encryption-key"):
        text = f"{label}: {BODY}"
        assert [text[start:end] for _, start, end in secrets.find(text)] == [BODY]


@pytest.mark.parametrize(
    "text",
    [
        "Token: `C:/Users/sam2/.config/tool/token_v2.json`",
        "The token is stored in 1Password",
        "The password is base64-encoded, and the secret is 32-byte",
        "password: required; the password is `passwordHash`",
        "DB_PASSWORD=your_password\nREDIS_PASSWORD=null\nPGPASSWORD=$DB_PASS\nX_PASSWORD=$(cat file)",
        "postgres://postgres:postgres@localhost and redis://u:${PASS}@host and https://user:<token>@host",
        "api_key = os.environ['KEY2']; token: session.accessToken2",
        "token: color-primary-500",
        "The API key is OPENAI_API_KEY_2",
        "secret: projects/prod/db-credentials",
        "Pay with the test card 4242 4242 4242 4242",
        "The card shows run 4539148803436468",
        "sk-learn-is-a-library-for-machine-learning",
        "AK" + "IAIOSFODNN7EXAMPLE",
        "https://host.test/?key=getting-started-2",
        "http://localhost:3000/@user and git@host.test:org/repo",
        "The password was changed on 2026-03-01.",
    ],
)
def test_what_only_resembles_a_secret_is_left(text):
    assert not secrets.find(text)


def test_every_mention_is_masked_and_redacted_by_one_proposal(project, mend):
    file = project.page("db.md", f"The password is {WORD}.\n\nType {WORD} at the prompt.", type="feedback")
    report = project.scan()
    (finding,) = found(report, "secret", "error")
    assert WORD not in repr(report)
    assert "Rotate" in finding.fix
    assert not any(edit.keep for edit in finding.repair.edits)
    mend("secret")
    assert file.read_text().endswith("The password is REDACTED.\n\nType REDACTED at the prompt.\n")


def test_redacting_in_frontmatter_keeps_it_valid(project, mend):
    project.write(project.memory / "a.md", f"---\r\nname: a\r\ndescription: gh{'p'}_{BODY} pushes\r\n---\r\nText\r\n")
    mend("secret")
    assert b"description: REDACTED pushes\r\n" in (project.memory / "a.md").read_bytes()
