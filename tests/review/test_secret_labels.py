"""Secrets that only a label gives away, and the ordinary lines nearest to them. Every value is made up."""

import random
import string

import pytest

from memory_hygiene.pages import front
from memory_hygiene.text import secrets
from tests.helpers import found

WORD = "Tq8vLm" + "2Zx7k"
KEY = "aB3dE5gH7jK9mN1p" + "Q3sT5vW7yZ9bC1dE"
HEX = "0f3c9a7be41d4c2f" + "8a6b5d7e9f1a3c5b"


def values(text):
    return [text[start:end] for _, start, end in secrets.find(text)]


def assert_found(template, value):
    text = template.replace("§", value)
    assert values(text) == [value], text
    assert not values(secrets.mask(text)), text
    assert not values(template.replace("§", "REDACTED")), text


def lines(text):
    """One case a line, with ⏎ for a line break. § stands for the value."""
    return [line.replace("⏎", "\n") for line in text.strip().split("\n")]


QUOTED = lines(r'''
password: `§`
password: `` § ``
DB_PASSWORD='§'
export DB_PASSWORD="§" && make
{"user": "app", "password": "§", "port": 5432}
{\"password\": \"§\"}
password = """§"""
The password is “§”.
パスワード：「§」
password: `"§"`
Run `DB_PASSWORD='§' make`.
SECRET_KEY = '§'
api_key: "§"
'password' => '§',
<password>§</password>
<password><![CDATA[§]]></password>
<add key="DbPassword" value="§" />
<db user="app" password="§"/>
| Password | `§` |
| User | Password |⏎|---|---|⏎| admin | `§` |
tool --password '§' --verbose
mysql -u root -p'§' shop
curl -u 'deploy:§' https://host.test
sshpass -p "§" ssh host
CREATE USER app WITH PASSWORD '§';
CREATE USER app IDENTIFIED BY '§';
Server=db;Password="§";Encrypt=true
''')

BARE = lines(r"""
password: §
DB_PASSWORD=§
DB_PASSWORD=§ npm start
DB_PASSWORD=§  # staging
Set `DB_PASSWORD=§`, then restart.
The password is §, so keep it.
(password: §)
> - **Password:** § (rotated monthly)
Server=db;User Id=app;Password=§;Encrypt=true
postgres://app:§@db.internal:5432/shop
redis://:§@cache
tool --password=§ --verbose
SECRET_KEY=§
""")

PASSWORDS = lines(r"""
The password was changed to `§`.
DB_PASS: §
  POSTGRES_PASSWORD: §
- MYSQL_PWD=§
PGPASSWORD=§ psql
SMTP_PW=§
DB_PASSWORD_PROD=§
spring.datasource.password=§
dbPassword := "§"
storePassword '§'
ansible_become_pass: §
const password: string = "§";
$env:DB_PASSWORD = "§"
os.environ["DB_PASSWORD"] = "§"
os.getenv("DB_PASSWORD", "§")
password = SecretStr("§")
password: process.env.DB_PASSWORD || "§",
define('DB_PASSWORD', '§');
source.setPassword("§");
DB_PASSWORD=${DB_PASSWORD:-§}
ENV DB_PASSWORD §
docker run -e "DB_PASSWORD=§" image
{user: app, password: §}
connect(user=app,password=§,host=db)
- name: DB_PASSWORD⏎  value: §
{"name": "DB_PASSWORD", "value": "§"}
<property name="password">§</property>
<key>Password</key>⏎<string>§</string>
<tr><td>Password</td><td><code>§</code></td></tr>
<b>Password:</b> §
Driver={ODBC};Uid=app;Pwd={§};
jdbc:mysql://db/shop?user=app&password=§&ssl=true
smtp://me@mail.test:§@smtp.mail.test:587
app:§@tcp(db:3306)/shop
postgres://app:§@db.internal/shop?owner=me@mail.test
machine host.test login app password §
requirepass §
redis-cli -h cache -a §
docker login -u app -p § registry.test
> Password: §
1. **Password**: **§**
- __Password__: _§_
*Password:* §
- `DB_PASSWORD`: `§`
- `password:` §
**Password** §
Password (staging): §
Password fallback (if the key fails): §
Password — §
Password - §
Password → §
Password:⏎⏎```⏎§⏎```
password: |⏎  §
password:⏎  §
user: admin, pass: §
Login: admin / §
Credentials: `admin:§`
user/password: admin/§
The password for the staging database is §.
We changed the password to §.
Log in with password § today.
Passwort: §
Password fallback: `§`
Use `§` as the password.
_Password:_ §
- Password:⏎  - §
<Password>⏎  §⏎</Password>
<wsse:Password Type="text">§</wsse:Password>
keytool -storepass § -list
ConvertTo-SecureString "§" -AsPlainText
jdbc:oracle:thin:app/§@db:1521:shop
psk="§"
Mot de passe : §
密码是§。
| Password | § |
|Password|§|
> | **DB password** | § | shared |
Password | §
| `DB_PASSWORD` | Signs in to the database | `§` |
| Setting | Staging |⏎|---|---|⏎| Password (admin) | § (old) |
Env | Password⏎--- | ---⏎prod | §
> | Env | **Password** | Note |⏎> |:--|:-:|--:|⏎> | dev | none | |⏎> | prod | § | v2 |
| User / password |⏎|---|⏎| admin / § |
""")

KEYS = lines(r"""
SECRET_KEY_BASE=§
secret_key_base: §
RAILS_MASTER_KEY=§
APP_KEY=§
NEXTAUTH_SECRET="§"
JWT_SECRET_PROD=§
MAILGUN_KEY=§
API_KEY_MAPS=§
AIRFLOW__CORE__FERNET_KEY=§
define('NONCE_SALT', '§');
Jwt__Key=§
clientSecret: '§'
client-key-data: §
//registry.test/:_authToken=§
_auth=§
AccountName=shop;AccountKey=§;EndpointSuffix=host.test
PresharedKey = §
GITHUB_PAT=§
REDIS_AUTH=§
Secret -- §
Sign in with token `§`.
Authorization: token §
Authorization: §
"Authorization": "Api-Key §"
curl -H 'X-Api-Key: §' https://host.test
PRIVATE-TOKEN: §
Ocp-Apim-Subscription-Key: §
Cookie: theme=dark; sessionid=§; lang=en
tool --token § --verbose
tool --api-key=§
aws configure set aws_secret_access_key §
gh secret set DEPLOY_TOKEN --body "§"
https://host.test/a?api_key=§&page=2
[the feed](https://host.test/a?token=§)
https://host.test/back#access_token=§&state=1
<apiKey>§</apiKey>
The Mailgun key is §.
> **API key** (prod): `§`
| API key | § |
| Service | Token |⏎|---|---|⏎| CI | § |
| Authorization | Bearer § |
""")

ORDINARY = lines(r"""
token: max_tokens=4096
password: minLength=12
Commit passport 2026-03-04 auth fix
Upgraded passport 20260304
The password is 8+chars and one digit
Password: min-12-chars
password: 8-64 characters, 1 uppercase
Password: >=12chars
Password: minimum eight characters long
password: stored in the team vault
password: "must be at least 8 characters"
password: "required|min:8|confirmed"
password: /^(?=.*[A-Z])(?=.*\d).{8,}$/
Password: bcrypt(cost=12)
Password: argon2id+pepper
The password is PBKDF2-HMAC-SHA256 hashed
The password was 2026-03-04's problem
Password: 2026-03-04T10:00:00Z
Password: 04/03/2026
Password: 4-Mar-2026
Password: 2FA-protected
Password reset: JIRA-1234
password: see PR#1234
PASSWORD_MIN_LENGTH=12
PASSWORD_RESET_TIMEOUT=259200
PASSWORD_FILE=/run/secrets/db_password2
DB_PASSWORD: required
DB_PASSWORD: Database password
DB_PASSWORD=<your db password>
DB_PASSWORD="${DB_PASSWORD}"
DB_PASSWORD=${DB_PASSWORD:?missing}
DB_PASSWORD: ${DB_PASSWORD:?DB_PASSWORD is required}
DB_PASSWORD="$(vault read -field=value kv/db2)"
DB_PASSWORD=⏎DB_HOST=db01.internal
DB_PASSWORD= DB_PORT=5432
password: ${{ secrets.DB_PASS_2 }}
password: "{{ vault_db_password }}"
password: <%= ENV['DB_PASS2'] %>
password: '%env(DB_PASS2)%'
password: !vault |
password: *db_password2
password: op://Prod/db2/password
password: vault:kv/data/db2#password
password: Optional[str] = None
password: Option<String>,
password: string|null
password: &'a str
password: VARCHAR(255) NOT NULL
password: z.string().min(8).max(64),
password = request.form["password1"]
password = form.password2
password = hashedPassword2
password: $request->password1,
password: confirm_password_2
password:⏎  minLength: 12
input("Password: ") + suffix2 + "!"
{"password": "Contraseña", "newPassword": "Nouveau mot de passe"}
"password": "Enter your password"
<input type="password" name="password1" autocomplete="new-password">
["password", "address2"]
password: Uint8Array
password: !!form.password,
token = lock.tryAcquire(1, unit)
secret = secrets[0]!.value;
token: "required|string|size:43"
token: retryAuCooldownMs
INVALID_PASSWORD: "Ongeldig wachtwoord"
Password: A-Z,a-z,0-9
Password: user chooses during signup
- `DB_PASSWORD` - PostgreSQL16 password
Add `DB_PASSWORD=` (commented).
Redis key: session:0f3c9a7be41d4c2f8a6b
| Fix token | 3f2a9c1d4e5b |
| HP-2 | PASS | `list --target x1y2z3w4` |
password_hash: 5f4dcc3b5aa765d61d8327deb882cf99
password: $2b$12$Kq8vLm2Zx7kTq8vLm2Zx7uO1c3e5g7i9k1m3o5q7s9u1w3y5A7C9E
First pass: 12/12 tests
PASS: test_login_2
--- PASS: TestS3Upload2 (0.01s)
bypass: rule-2024!
Second pass: a1b2c3d
PWD=/home/sam2/app
secret: projects/123456789/secrets/db-pass/versions/3
secret: arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-Ab3xZ9
secret: prod/shop2/DbPassword
secretName: tls-7d9f8b6c5d-x2k4p
SECRET_ID=0f3c9a7b-e41d-4c2f-8a6b-5d7e9f1a3c5b
access_key_id: process.env.S3_KEY_ID
max_tokens: 128000
Tokens: 12,345in/6,789out
token: 200k-context-window
Token budget: 150000-200000
TOKEN_TTL=86400s
token: --color-blue-500
token: color.brand.500
token: `#1a2b3cff`
token: spacing/2xl-4
token: bg-slate-900/50
token: rgba(12,34,56,0.5)
token: 0x1f9840a85d5af5bf1d1762f925bdaddc4201f984
tokenizer: cl100k_base_v2x9
next_page_token: aB3dE5gH7jK9mN1pQ3sT
token: sha256:0f3c9a7be41d4c2f8a6b5d7e9f1a3c5b
cache key: 0f3c9a7be41d4c2f8a6b5d7e9f1a3c5b
CACHE_KEY=0f3c9a7be41d4c2f8a6b5d7e9f1a3c5b
key: 0f3c9a7be41d4c2f8a6b5d7e9f1a3c5b
Idempotency-Key: 0f3c9a7b-e41d-4c2f-8a6b-5d7e9f1a3c5b
PUBLIC_KEY=aB3dE5gH7jK9mN1pQ3sT5vW7
API key fingerprint: 0f3c9a7be41d4c2f8a6b5d7e9f1a3c5b
The token for uploads was fixed in 0f3c9a7be41d4c2f
Fix auth: 0f3c9a7be41d4c2f8a6b5d7e9f1a3c5b0f3c9a7b
STORAGE_KEY = "shop:settings:v2"
Authorization: Bearer <token>
Authorization: AWS4-HMAC-SHA256
docker login --password-stdin registry2.test
docker run -p 8080:8080 mysql
mysql -u root -p shop2024
Login: /auth/v2/login
https://host.test:8443/users?email=me2@mail.test
https://registry.test:4873/@scope/name2@1.2.0
ssh://git@host.test:org/repo2@main
| Variable | Type | Description |⏎|---|---|---|⏎| `DB_PASSWORD` | string | The password, 12+ characters |
| `API_KEY` | Yes | Key for the v2 API | `sk-...` |
| Password | 2026-03-04 | v1.2.3 | #1234 |
| Password | `varchar(255)` | argon2id |
| Password | Ed25519 | OAuth2 |
| Password reset | Sprint12 |
| Token | Value |⏎|---|---|⏎| `--space-2xl-gap` | 32px |⏎| `color.blue.500` | #1a2b3c |
| Test | Pass |⏎|---|---|⏎| login | 12/12 |⏎| build | run#123 |
| User | Password |⏎|---|---|⏎| admin | see 1Password |⏎| app | `$DB_PASS2` |⏎⏎| host | web01a |
| Kind | Key id |⏎|---|---|⏎| Other | none |⏎| Access token | 0f3c9a7be41d4c2f8a6b |
| Key | Commit |⏎|---|---|⏎| 0f3c9a7be41d4c2f8a6b | 0f3c9a7be41d4c2f8a6b |
""")


@pytest.mark.parametrize("template", QUOTED)
def test_a_quoted_value_is_found_whole_whatever_it_holds(template):
    for mark in [*(mark for mark in string.punctuation if mark not in "\"'`"), " ", ", ", "; a=", " # ", "é", "(x)"]:
        assert_found(template, f"Xk9mP2v{mark}Lq8wZt4")
    for mark in "!#$%&()*+,-./:;=?@[]^_{}~":
        assert_found(template, f"{mark}Xk9mP2vLq8w")
        assert_found(template, f"Xk9mP2vLq8w{mark}")


@pytest.mark.parametrize("template", BARE)
def test_a_bare_value_is_found_whole_whatever_it_holds(template):
    for mark in string.punctuation.replace("`", "") + "é":
        assert_found(template, f"Xk9mP2v{mark}Lq8wZt4")


@pytest.mark.parametrize("template", PASSWORDS)
def test_a_password_is_found_under_each_label(template):
    assert_found(template, WORD)
    assert_found(template, "Harbour" + "2031!")


@pytest.mark.parametrize("template", KEYS)
def test_a_key_is_found_under_each_label(template):
    for value in (KEY, HEX, f"{KEY[:9]}/{KEY[9:]}+w==", "12345678-" + "4321-4c2f-8a6b-5d7e9f1a3c5b"):
        assert_found(template, value)


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ('password: "§"', r"Xk9m\"P2v'Lq8w"),
        ("password: '§'", "Xk9m''P2v\"Lq8w"),
        ("DB_PASSWORD='§'", r"Xk9m'\''P2vLq8w"),
        ("password: ``§``", "Xk9m`P2vLq8w"),
        ('password: "§', WORD),
        ('password: "§"', "blue horse " + "eats 7 apples!"),
        ('DB_PASSWORD="§"', "Two cats and " + "7 dogs"),
        ('password: "§"', f"{WORD} is the key"),
        ("password: §", "Bäcker" + "2031"),
        ('DB_PASSWORD="§"', "open " + "sesame"),
        ('"password": "§"', "sword" + "fish"),
        ("POSTGRES_PASSWORD: §", "sword" + "fish"),
        ("password: §", "8462" + "9173"),
        ("password: §", "XkqmPz" + "vLqwRt"),
        ("password: §", "Xk9m P2vL" + " q8wZ"),
        ("password: §", "Xk9mP2v " + "horse staple"),
        ("password: § for staging", WORD),
        ("passphrase: §", "correct horse " + "battery staple"),
        ("passphrase: §", "correct-horse-" + "battery-staple"),
        ("Server=db;Password=§;Encrypt=true", "blue 7 " + "horses"),
        ("| Password | § |", r"Xk9m\|P2v" + " Lq8w"),
        ("SECRET_KEY = '§'", "django-insecure-" + "k#8z(q2@w!x7^m4rt9b-c1n_5vp0j3h6d8f2g7s"),
        ("APP_KEY=§", f"base64:{KEY}="),
        ("JWT_SECRET=§", "Harbour" + "2031!"),
        ("api_key: §", KEY * 200),
        ("password: '§'", f"x;gh{'p'}_{KEY};y7"),
    ],
)
def test_an_odd_value_is_found_whole(template, value):
    assert_found(template, value)


@pytest.mark.parametrize("margin", ["> ", ">> ", "  > ", "    ", "# ", "- "])
def test_a_private_key_is_found_behind_any_margin(margin):
    edge = margin + "-----%s OPENSSH PRIVATE " + "KEY-----"
    assert_found(f"{edge % 'BEGIN'}\n{margin}§\n{edge % 'END'}", f"{KEY}\n{margin}{KEY}\n{margin}ab==")


@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_line_is_no_secret(text):
    assert not values(text)


@pytest.mark.parametrize(
    "field",
    lines(r"""
description: "The password is §"
description: 'The password is ''§'' now'
description: "The password is \"§\" now"
description: "DB_PASSWORD=§"
tags: [db, password=§, prod]
db: {password: §, user: app}
db: {password: §,user: app}
db: {main: {flags: [password=§]}}
db: {password: "§", user: app}
password: § # old
password: &shared §⏎again: *shared
password: >-⏎  §
"""),
)
def test_masking_keeps_frontmatter_valid(field):
    text = f"---\nname: a\n{field}\ntype: project\n---\n"
    assert_found(text, WORD)
    masked = front.parse(secrets.mask(text.replace("§", WORD)))
    assert not masked.problem
    assert masked.meta.keys() == front.parse(text).meta.keys()


def test_generated_keys_are_found_whole():
    chance, signs = random.Random(1), string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)"
    for _ in range(200):
        assert_found("SECRET_KEY = '§'", "".join(chance.choices(signs, k=50)))


def test_a_quoted_password_is_redacted_whole(project, mend):
    file = project.page("db.md", "DB_PASSWORD='Xk9mP2v;Lq8, wZt4'")
    report = project.scan()
    assert len(found(report, "secret", "error")) == 1
    assert "wZt4" not in repr(report)
    mend("secret")
    assert file.read_text().endswith("DB_PASSWORD='REDACTED'\n")
