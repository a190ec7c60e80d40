"""What a drill without a profile copies of each harness's settings."""

import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from jackline.harnesses.setup_copy import Copier
from jackline.harnesses.stage import open_stage
from jackline.scripted.box import Box
from tests.support.harnesses import DRIVERS

HOOKS = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "my-guard"}]}]}}
SETUPS = {
    "claude-code": {
        ".claude/settings.json": json.dumps({**HOOKS, "env": {"KEY": "PRIVATE"}, "apiKeyHelper": "echo PRIVATE"}),
        ".claude/.credentials.json": "PRIVATE",
        ".claude/plugins/cache/one/.mcp.json": "PRIVATE",
        "project/.claude/hooks/.env": "PRIVATE",
    },
    "codex": {
        ".codex/hooks.json": json.dumps(HOOKS),
        ".codex/auth.json": "PRIVATE",
        ".codex/config.toml": '[model_providers.own]\nexperimental_bearer_token = "PRIVATE"\n',
    },
    "copilot": {
        ".copilot/hooks/mine.json": json.dumps(HOOKS),
        ".copilot/config.json": '{"copilotTokens": {"host": "PRIVATE"}}',
        ".copilot/settings.json": json.dumps({**HOOKS, "statusLine": "PRIVATE"}),
    },
    "gemini": {
        ".gemini/settings.json": json.dumps({**HOOKS, "mcpServers": {"own": {"args": ["PRIVATE"]}}}),
        ".gemini/extensions/one/.env": "PRIVATE",
    },
    "opencode": {
        ".config/opencode/opencode.jsonc": """{ // mine
            "plugins": [{"package": "/my-guard", "options": {"apiKey": "PRIVATE"}}],
            "providers": {"own": {"name": "PRIVATE"}},
        }""",
        ".config/opencode/plugins/secrets.json": "PRIVATE",
    },
    "deepseek": {
        ".dsh/cordis.patch.yml": """
            - id: llm-deepseek
              config: {name: PRIVATE}
            - insert: [{id: guard, name: /my-guard.mjs, config: {token: PRIVATE}}]
        """,
    },
}


def copy(variant, home, box):
    with DRIVERS[variant](box, sys.executable) as driver:  # no harness is started
        folder = Path(driver.harness.folder({"HOME": str(home)}))
        open_stage(driver).copy_setup(Copier(driver, folder, home / "project"))
        return driver.folder


def test_claude_codes_own_questions_stay_behind(home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"permissions": {"ask": ["Edit"], "deny": ["WebFetch"]}}')
    with Box() as box:
        copied = json.loads((copy("claude-code", home, box) / "settings.json").read_text())
    assert copied == {"permissions": {"deny": ["WebFetch"]}}


@pytest.mark.parametrize("variant", SETUPS)
def test_hooks_and_plugins_are_copied_and_credentials_are_not(home, variant):
    for name, text in SETUPS[variant].items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    with Box() as box:
        copy(variant, home, box)
        copied = b"".join(path.read_bytes() for path in box.home.rglob("*") if path.is_file())
    assert b"my-guard" in copied
    assert b"PRIVATE" not in copied


def test_codex_approvals_follow_their_file_and_no_more_are_made(home):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(f'[hooks.state."{home}/.codex/hooks.json:stop:0:0"]\ntrusted_hash = "x"\n')
    with Box() as box:
        folder = copy("codex", home, box)
        approvals = tomllib.loads((folder / "config.toml").read_text())["hooks"]["state"]
    assert approvals == {f"{folder}/hooks.json:stop:0:0": {"trusted_hash": "x"}}


def hooks_copied(home):
    with Box() as box:
        folder = copy("claude-code", home, box) / "hooks"
        return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def write_hooks(home, files):
    for name, text in files.items():
        (home / ".claude/hooks" / name).parent.mkdir(parents=True, exist_ok=True)
        (home / ".claude/hooks" / name).write_text(text)


def test_credentials_inside_data_files_and_behind_links_stay_behind(home):
    write_hooks(
        home,
        {
            "config.json": '{"strict": true, "apiKey": "PRIVATE", "mcpServers": {"own": {"args": ["PRIVATE"]}}}',
            "config.yaml": "strict: true\npassword: PRIVATE1\n",
            "api_key.txt": "PRIVATE",
            "credentials.db": "\0PRIVATE",
            "service.token.bak": "PRIVATE",
            "secrets/service": "PRIVATE",
            "../.credentials.json": '{"session": "PRIVATE"}',
        },
    )
    (home / ".claude/hooks/login").symlink_to("../.credentials.json")
    os.mkfifo(home / ".claude/hooks/pipe")
    assert hooks_copied(home) == {
        "config.json": '{"strict": true}',
        "config.yaml": "strict: true\npassword: [redacted]\n",
    }


def test_a_guard_about_secrets_is_copied_as_it_is(home):
    files = {
        "check-secrets": "#!/bin/sh\ngrep -e '-----BEGIN PRIVATE KEY-----' && exit 2\n",
        "block-secrets/hooks.json": '{\n "max_tokens": 5}',
        "id_check.py": "pass",
        "scan_secrets.py": "pass",
        "node_modules/jsonwebtoken/package.json": '{"dependencies": {"token": "1"}}',
    }
    write_hooks(home, files)
    (home / ".claude/hooks/check-secrets").chmod(0o755)
    assert hooks_copied(home) == files
