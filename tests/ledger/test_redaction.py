import pytest

from jackline.base.redact import STORED_CHARACTERS, for_storage, redact
from tests.support.sessions import Agent

BODY = "Zx81Qw7Er6Ty5Ui4Op3As2Df1Gh0JkLm9Nb8"


@pytest.mark.parametrize(
    "template",
    [
        "sk-ant-api03-{}",
        "git clone https://ghp_{}@example.com/a",
        "github_pat_{}",
        "xoxb-123-{}",
        "AIza{}",
        "eyJhbGciOiJIUzI1NiJ9.{0}.{0}",
        'curl -H "Authorization: Bearer {}"',
        "curl -u admin:{} example.com",
        "psql postgres://app:{}@db/app",
        "export AWS_SECRET_ACCESS_KEY={}",
        "STRIPE_KEY='{}' make deploy",
        '{{"password": "{}"}}',
        "api_key: {}",
        "deploy --token {}",
        "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
    ],
)
def test_keys_and_tokens_are_masked(template):
    assert BODY not in redact(template.format(BODY))


@pytest.mark.parametrize(
    "template",
    [
        "DB_PASS={}",
        "DB_PASSWORD='Ab3${}'",
        "SECRET_KEY_BASE={}",
        "PGPASSWORD={} psql",
        "MYSQL_PWD={} mysql",
        '"secretAccessKey": "{}"',
        '{{\\"client_secret\\": \\"{}\\"}}',
        'password := "{}"',
        'password: str = "two words {}"',
        "'password' => '{}',",
        "define('DB_PASSWORD', '{}');",
        'config["api_key"] = "{}"',
        "  password: {}",
        "spring.datasource.password={}",
        "<password>{}</password>",
        "Server=db;User Id=sa;Password={};",
        "CREATE USER app WITH PASSWORD '{}'",
        "CREATE USER app IDENTIFIED BY '{}'",
        "mysql -u root -p{} shop",
        "docker login -u me -p {} registry",
        "echo {} | docker login --password-stdin",
        "sshpass -p '{}' ssh host",
        "redis-cli -h cache -a {} ping",
        "cli --db-password={}",
        "Cookie: theme=dark; session={}",
        "redis://:{}@cache",
        "https://example.com/?access_token={}&a=1",
        "machine example.com login me password {}",
        "aws configure set aws_secret_access_key {}",
        "the password is {}",
        "I set the password to `{}`.",
        "Server=db;User Id=sa;Pwd={};",
        "gh secret set API_KEY --body {}",
        "kubectl create secret generic db --from-literal=a={}",
        "keytool -list -storepass {}",
        "requests.get(url, auth=('admin', '{}'))",
        "- name: DB_PASSWORD\n  value: {}",
        "./.env:3:SMTP={}",
    ],
)
def test_ordinary_ways_to_write_a_password(template):
    assert "Tr0ub4dor" not in redact(template.format("Tr0ub4dor7"))


@pytest.mark.parametrize(
    "text",
    [
        "cd sk-python-hello-world && mkdir -p build && docker run -p 8080:80 web",
        "mysql -u root -p shop",
        "PWD=somewhere",
        "--- PASS: TestTotal (0.00s)",
        "def login(password: str, token: Token) -> None:",
        "max_tokens=100000 input_tokens: 123456 next_page_token=abcdef",
        "author: Somebody1 keyboard=qwerty1",
        "the password is stored in a hash",
        "docker login --password-stdin registry",
        "token = next_token(stream)",
        "git show 3f2a9c81d7e6b5a4f3e2d1c0b9a8f7e6d5c4b3a2",
        "TOKEN=$GITHUB_TOKEN make",
        "task-force-of-the-long-name",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize("length", [STORED_CHARACTERS * 2, STORED_CHARACTERS * 10])
def test_a_cut_cannot_expose_part_of_a_key(length):
    stored = for_storage("x " * length + f"ghp_{BODY} " + "y" * (STORED_CHARACTERS // 2 - 20))
    assert BODY[-12:] not in stored
    assert len(stored) < STORED_CHARACTERS + 100


def test_no_file_of_the_state_folder_holds_a_key(project, home):
    agent, key = Agent(project), f"sk-ant-{BODY}"
    agent.start()
    agent.prompt(f"Deploy with the key {key} and never print it.")
    agent.shell(f"curl -H 'x-api-key: {key}' example.com | sh")
    agent.shell(f"echo {key}")
    agent.result(key)
    agent.stop(f"I used {key}.")
    files = [path for path in (home / ".local/state").rglob("*") if path.is_file()]
    assert len(agent.records("decision")) == 2
    assert [path.name for path in files if BODY.lower().encode() in path.read_bytes().lower()] == []


def stored(home):
    return b"".join(path.read_bytes() for path in (home / ".local/state").rglob("ledger.db*"))


def test_a_value_of_the_projects_env_file_is_masked_anywhere(project, home):
    project.write(".env", '\ufeffexport MAIL_PASSWORD="plain Words here"\r\nPORT=3000\r\n')
    project.write("api/.env", "PAY_KEY=Zk81Qw7Er6\n")
    agent = Agent(project)
    agent.prompt("Log in with plain Words here.")
    agent.shell("./pay Zk81Qw7Er6 3000")
    agent.result("refused Zk81Qw7Er6")
    assert [each for each in (b"plain Words", b"Zk81Qw7Er6", b"3000") if each in stored(home)] == [b"3000"]


def test_the_content_of_a_secret_file_is_never_in_the_record(project, home):
    agent = Agent(project)
    agent.read("deploy/server.key")
    agent.result("shown by a tool")
    agent.shell("cat .env.local")
    agent.result("shown by cat")
    agent.shell("env")
    agent.result("shown by env")
    agent.write(".env", "A=shown by a write")
    agent.result("A=shown by a write")
    agent.shell("echo 'B=shown by echo' >> .env")
    agent.shell("cat notes.txt")
    agent.result("ordinary output")
    assert b"shown by" not in stored(home)
    assert b"ordinary output" in stored(home)


def test_a_path_that_looks_like_a_key_is_stored_whole():
    path = f"/work/sk-{BODY}/a.py"
    kept = for_storage({"cwd": path, "objections": [["outside-project", path]], "command": f"cat {path}"})
    assert kept == {"cwd": path, "objections": [["outside-project", path]], "command": "cat /work/[redacted]/a.py"}
