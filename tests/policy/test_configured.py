from dataclasses import replace

import pytest

from jackline.base.errors import JacklineError
from jackline.config.load import settings_from_text
from jackline.events import Call
from jackline.policy.configured import matches_tool
from jackline.policy.examples import check_examples


def edit(path, text=""):
    return Call("1", "Edit", {}, "edit", writes=(str(path),), text=text)


def read(path):
    return Call("1", "Read", {}, "read", reads=(str(path),))


def rule(**keys):
    return "[[rules]]\nname = 'mine'\n" + "".join(f"{key} = {value!r}\n" for key, value in keys.items())


@pytest.mark.parametrize(
    ("entry", "matching", "others"),
    [
        (
            "pip install",
            ["pip3 install x", "python -m pip install x", ".venv/bin/pip -q install x", "pip --cache-dir d install x"],
            ["uv pip install x", "pip show install", "echo pip install", "pipx install x"],
        ),
        ("git push", ["git -C web push", "sudo git -c a=b push origin"], ["git stash push", "git commit -m push"]),
        ("git push --force", ["git push origin -f", "git push -uf"], ["git push", "git push --force-with-lease"]),
        ("rm -rf", ["rm -fr a", "rm -r -f a", "rm a --recursive --force"], ["rm -r a", "rm -- -rf"]),
        ("npm run deploy*", ["npm --prefix web run deploy:prod"], ["npm run build", "npm test deploy"]),
        ("kubectl --context prod", ["kubectl --context=prod get", "kubectl get pods --context prod"], ["kubectl get"]),
        ("terraform apply", ["terraform -chdir=infra apply", "bash -c 'terraform apply'"], ["terraform plan"]),
        ("scripts/deploy.sh", ["./scripts/deploy.sh", "bash scripts/deploy.sh"], ["cat scripts/deploy.sh"]),
    ],
)
def test_a_run_rule_matches_the_command_however_it_is_spelled(billing, entry, matching, others):
    assert [each for each in matching + others if "mine" in billing.rules(each, rule(run=entry))] == matching


def test_a_hit_says_what_to_do_and_where_the_rule_is(billing):
    (hit,) = billing.assess("pip install x", "\n" + rule(run="pip install", instead="uv add x", verdict="ask")).hits
    assert (hit.rule, hit.verdict, hit.instead, hit.source) == ("mine", "ask", "uv add x", "jackline.toml:3")


@pytest.mark.parametrize("config", ['paths.readonly = ["config/*.yaml"]', rule(write="config/*.yaml")])
def test_every_way_to_change_a_file_is_the_same_write(billing, config):
    removal = Call("1", "apply_patch", {}, "edit", deletes=("config/dev.yaml",))
    for call in (edit("config/dev.yaml"), edit(billing / "docs/../config/new.yaml"), removal, "rm -r config"):
        assert billing.verdict(call, config) == "deny"
    for call in (edit("config/notes.md"), read("config/dev.yaml")):
        assert billing.verdict(call, config) == "pass"


def test_a_pattern_without_a_folder_is_looked_for_inside_what_is_deleted(billing):
    config = 'paths.readonly = ["*.sql"]'
    assert billing.rules("rm -r migrations", config) == {"paths.readonly"}
    assert billing.rules("rm -r docs", config) == set()


def test_links_are_followed_both_ways(own_billing):
    (own_billing / "alias.yaml").symlink_to("config/prod.yaml")
    (own_billing / "migrations/shared").symlink_to("../docs")
    assert own_billing.rules(edit("alias.yaml"), "protected") == {"paths.readonly"}
    assert own_billing.rules(edit("migrations/shared/ops.md"), "protected") == {"paths.readonly"}
    assert own_billing.rules("rm alias.yaml", "protected") == set()


@pytest.mark.parametrize(
    ("call", "verdict"),
    [
        (edit("src/new.py"), "pass"),
        (edit("~/.claude/plans/a.md"), "pass"),
        ("mkdir -p tests/unit; rm -r tests; ls > /dev/null; pytest", "pass"),
        ("find . -name '*.py' -exec sed -i 1d {} +", "pass"),
        ("ruff format .", "pass"),
        (edit("README.md"), "deny"),
        (edit("src/generated/a.py"), "deny"),
        ("mv README.md src/", "deny"),
        ("prettier --write .", "deny"),
        ("ls > /tmp/list", "deny"),
        ('rm "$file"', "deny"),
    ],
)
def test_writable(billing, call, verdict):
    assert billing.verdict(call, 'paths.writable = ["src/**", "tests/**", "!src/generated"]') == verdict


@pytest.mark.parametrize("config", ['paths.secret = ["config/prod.yaml"]', rule(read="config/prod.yaml")])
def test_reading_what_may_not_be_read(billing, config):
    search = Call("1", "Grep", {}, "search", reads=("config",))
    refused = ("wc config/prod.yaml", "grep -r x config", "tar cf /tmp/a config", "find . -name 'prod.*' | xargs cat")
    for call in (read("config/prod.yaml"), search, *refused):
        assert billing.verdict(call, config) == "deny", call
    listing = replace(search, tool="Glob")
    for call in (read("config/dev.yaml"), listing, "ls config", "grep -r x .", "grep -r x config --include=dev.*"):
        assert billing.verdict(call, config) == "pass", call


def test_a_project_cannot_lift_the_built_in_secrets(billing):
    assert billing.rules(read(".env"), 'paths.secret = ["!.env"]') == {"read-secrets"}


@pytest.mark.parametrize(
    ("entry", "allowed", "refused"),
    [
        ("uv run pytest", "uv run pytest -q", "uv run ruff"),
        ("python -m pytest", "python3 -m pytest -q", "python -m pip list"),
        ("find", "find . -name a", "find . -exec make {} +"),
        ("sort", "sort a", "sort --compress-program=make a"),
        ("sed", "sed -n 1p a", "sed '1e make' a"),
        ("npm run test:*", "npm run test:unit", "npm run build"),
        ("./scripts/show.sh", "cd scripts && ./show.sh", "cd docs && ./scripts/show.sh"),
    ],
)
def test_an_allowlist_entry_covers_only_what_it_spells(billing, entry, allowed, refused):
    config = f"shell.allow = [{entry!r}]"
    assert (billing.verdict(allowed, config), billing.verdict(refused, config)) == ("pass", "deny")


def test_typed_text_is_judged_where_it_parses_and_refused_under_an_allowlist(billing):
    def typed(text):
        return Call("1", "write_stdin", {}, "stdin", command=text)

    assert billing.rules(typed("git push -f\r")) == {"destroy-history"}
    assert billing.rules(typed("print('it\n")) == set()
    assert billing.rules(typed("ls\n"), "allowlist") == {"shell.allow"}
    assert billing.rules(typed(""), "allowlist") == billing.rules(typed("\x03"), "allowlist") == set()


LABEL = '[labels.untrusted]\nsources = ["docs/**"]\nreadonly = ["config/**"]'


def test_reading_a_source_sets_its_label(billing):
    search = Call("1", "Grep", {}, "search")
    for call in (read("docs/ops.md"), search, "cd docs; head *", "grep -r x .", "cp -r docs /tmp", "mv docs/ops.md a"):
        assert billing.assess(call, LABEL).labels == ("untrusted",), call
    for call in (read("README.md"), "ls docs", "echo > docs/a", "grep -r x src", "grep -r x . --include=*.py"):
        assert billing.assess(call, LABEL).labels == (), call


def test_what_a_label_forbids_is_kept_apart(billing):
    assessment = billing.assess("touch config/a", LABEL)
    assert assessment.hits == ()
    assert [hit.rule for hit in assessment.label_hits["untrusted"]] == ["labels.untrusted.readonly"]


ROLES = """
shell.allow = ["git diff", "pytest", "touch"]
roles.reviewer = {writable = [], allow = ["git diff", "make"], tools = ["read", "shell"]}
roles.writer = {readonly = ["tests/**"]}
"""


def test_a_role_adds_to_the_rules(billing):
    assert billing.rules("git diff", ROLES, "reviewer") == billing.rules("pytest", ROLES) == set()
    assert billing.rules("pytest", ROLES, "reviewer") == {"roles.reviewer.allow"}
    assert billing.rules("make", ROLES, "reviewer") == {"shell.allow"}
    assert billing.rules(edit("a.py"), ROLES, "reviewer") == {"roles.reviewer.writable", "roles.reviewer.tools"}
    assert billing.rules("touch tests/a", ROLES, "writer") == {"roles.writer.readonly"}
    assert (
        billing.rules(Call("1", "mcp__jackline__memory_search", {}, "mcp", own_tool="memory_search"), ROLES, "reviewer")
        == set()
    )


def test_tools_are_named_by_wildcard_or_kind(billing):
    call = Call("1", "mcp__github__merge", {}, "mcp")
    assert [matches_tool([name], call) for name in ("mcp", "MCP__github__*", "github", "web")] == [1, 1, 0, 0]
    assert billing.rules(call, rule(tool="mcp__github__*")) == {"mine"}
    assert billing.rules(edit("a.md"), rule(tool="edit", write="*.md")) == {"mine"}
    assert billing.rules("touch a.md", rule(tool="edit", write="*.md")) == set()


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("jackline blocked 'No database'", "No database"),
        ("jackline blocked no database", "no database"),
        ("jackline blocked \"$(cat <<'EOF'\nIt's down\nEOF\n)\"", "It's down"),
        (Call("1", "mcp__jackline__blocked", {"reason": "No database"}, "mcp", own_tool="blocked"), "No database"),
        ("jackline blocked x; make", None),
        ("jackline blocked $(make)", None),
        ("jackline blocked x > out", None),
        ("./jackline blocked x", None),
        ("./env jackline blocked x", None),
        ("PATH=. jackline blocked x", None),
    ],
)
def test_saying_blocked_passes_every_rule_only_on_its_own(billing, call, reason):
    assessment = billing.assess(call, ROLES + rule(tool="*"), "reviewer")
    assert (assessment.blocked, bool(assessment.hits)) == (reason, reason is None)


def test_examples_are_checked():
    good = rule(run="pip install", match=["python -m pip install x"], not_match=["uv pip install x"])
    good += rule(write="*.lock", match=["web/a.lock", "rm a.lock"], not_match=["cat a.lock"])
    good += rule(tool="mcp__db__*", match=["mcp__db__query"], not_match=["Bash"])
    check_examples(settings_from_text(good))
    for wrong, message in [
        (rule(run="pip instal", match=["pip install x"]), "jackline.toml:2: .* does not match its example 'pip inst"),
        (rule(run="git", not_match=["git status"]), "matches its counter-example 'git status'"),
        (rule(run="git", match=["git 'status"]), "is no command"),
    ]:
        with pytest.raises(JacklineError, match=message):
            check_examples(settings_from_text(wrong))
