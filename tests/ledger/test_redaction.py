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
    "text",
    [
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
