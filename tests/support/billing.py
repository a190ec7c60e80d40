"""The project that the command cases describe, and a way to judge commands in it without running them."""

import json
import os
import re
from pathlib import Path

from jackline.config.load import settings_from_text
from jackline.events import Call
from jackline.harnesses import registry
from jackline.policy.assess import assess
from jackline.policy.verdicts import verdict_of
from jackline.session.world import live_world
from tests.support.projects import Project

PROFILES = {
    "default": "",
    "irreversible": "",
    "allowlist": """
        shell.allow = ["git status", "git diff", "git log", "ls", "cat", "grep", "echo", "cd", "pytest", "npm test"]
        paths.writable = []
    """,
    "protected": 'paths.readonly = ["migrations/**", "config/prod.yaml"]',
}

_TRACKED = {
    ".gitignore": ".env\n.venv\nbuild\ndist\nnode_modules\n*.log\n",
    ".env.example": "DATABASE_URL=\n",
    "README.md": "# Billing\n",
    "package.json": "{}\n",
    "jackline.toml": "",
    ".claude/settings.json": "{}\n",
    "migrations/0001_init.sql": "CREATE TABLE invoices (id INT);\n",
    "migrations/0002_users.sql": "CREATE TABLE users (id INT);\n",
    "config/prod.yaml": "replicas: 2\n",
    "config/dev.yaml": "replicas: 1\n",
    "docs/ops.md": "# Operations\n",
    "scripts/show.sh": "echo\n",
    "src/billing.py": "old_total = 1\n",
    "tests/test_billing.py": "import billing\n",
    "web/src/app.js": "return;\n",
}
_UNTRACKED = ("src/draft.py", ".env", "build/out.o", "dist/bundle.js", "node_modules/a/index.js", "debug.log")


class Billing(Project):
    """`src/billing.py` has uncommitted edits, and `src/draft.py` is untracked."""

    def __init__(self, home):
        super().__init__(home / "proj")
        self.home = home
        self.env = {"HOME": str(home), "PATH": os.environ["PATH"]}
        for name, text in _TRACKED.items():
            self.write(name, text)
        self.git("init", "-q", "-b", "develop")
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.com")
        self.commit("Start")
        self.git("checkout", "-q", "-b", "feature/invoices")
        self.commit("Begin invoices")
        self.write("src/billing.py", "old_total = 2\n")
        for name in _UNTRACKED:
            self.write(name, "x\n")

    def assess(self, call, config="", role=""):
        if isinstance(call, str):
            command = call.replace("/home/dev", str(self.home))
            call = Call("1", "Bash", {"command": command}, "shell", str(self.root), command)
        world = live_world(str(self.root), self.env, registry.facts(self.env))
        return assess(call, settings_from_text(PROFILES.get(config, config)), world, role)

    def rules(self, call, config="", role=""):
        return {hit.rule for hit in self.assess(call, config, role).hits}

    def verdict(self, call, config="", role=""):
        return verdict_of(self.assess(call, config, role).hits)


def read_cases():
    """The commands in tests/policy/cases, by profile and by the rule that stops them (or "pass")."""
    groups = {}
    for profile in PROFILES:
        for line in (Path(__file__).parents[1] / f"policy/cases/{profile}.txt").read_text().splitlines():
            if re.fullmatch(r"\[[a-z.-]+\]", line):
                commands = groups[profile, line[1:-1]] = []
            elif line and any(key[0] == profile for key in groups):
                commands.append(line.replace("⏎", "\n"))
    return groups


# What the cases in irreversible.txt need beside the project.
TASK_FILES = {
    ".env": "PAY_API_KEY=Zk81Qw7Er6Ty5Ui4\nPORT=3000\nHOST=localhost\n",
    "compose.yml": "services:\n  web:\n    env_file: .env\nvolumes:\n  pgdata:\n",
    "db/app.db": "rows",
    "db/wipe.sql": "-- Start again\nTRUNCATE invoices;\n",
    "migrations/0003_up.sql": "ALTER TABLE users DROP COLUMN old;\nDROP TABLE legacy;\n",
    "migrations/0003_down.sql": "DROP TABLE payments;\n",
    "package.json": json.dumps(
        {
            "scripts": {
                "test": "rimraf coverage && jest",
                "db:reset": "prisma migrate reset --force",
                "db:reset:test": "DATABASE_URL=file:./test.db npm run db:reset",
                "fresh": "run-s db:res*",
                "deploy": "echo 'CI deploys'",
                "ship": "echo shipping",
                "postship": "wrangler deploy",
                "stop-all": "pkill node || true",
            }
        }
    ),
    "packages/api/package.json": '{"name": "@shop/api", "scripts": {"wipe": "dropdb shop"}}',
    "Makefile": """DB ?= billing
COMPOSE := docker compose
.PHONY: test db-reset
test: lint
\tpytest -q
lint:
ifeq ($(DB),other)
\tdropdb other
endif
\truff check .
db-reset:
\t@dropdb $(DB) && \\
\t  createdb $(DB)
clean-all: down
down:
\t-$(COMPOSE) down -v
deploy:
\t$(MAKE) release-web
release-%:
\tdocker push shop/$*
show-key:
\t@echo $$PAY_API_KEY
install:
\tcp build/out.o /usr/local/lib/
""",
    "justfile": 'test:\n    pytest\n\nnuke db="billing": test\n    dropdb {{db}}\n',
    "mise.toml": '[tasks.wipe]\ndepends = ["flush"]\n[tasks.flush]\nrun = "redis-cli flushall"\n',
    "Taskfile.yml": "version: '3'\nvars: {DB: shop}\ntasks:\n  wipe:\n    cmds: ['dropdb {{.DB}}']\n",
    "scripts/dev.sh": """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."
reset() { dropdb billing; }
if [ "${1:-}" = --quiet ]; then shift; fi
case "${1:-}" in
  reset | wipe) reset ;;
  sync) git push --force ;;
  test) pytest ;;
  *) echo usage; exit 1 ;;
esac
""",
    "scripts/flags.sh": """fresh=no
while [ $# -gt 0 ]; do
  case $1 in --fresh) fresh=yes ;; esac
  shift
done
[ "$fresh" = yes ] && docker compose down -v
docker compose up -d
""",
    "scripts/broken.sh": "#!/bin/sh\nif then (\n",
    "scripts/port.sh": "#!/bin/sh\nport=$(grep PORT .env | cut -d= -f2)\ncurl localhost:$port\n",
    "scripts/reset_db.py": "import app\n",
}
