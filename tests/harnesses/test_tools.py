import pytest

from jackline.base.errors import JacklineError
from jackline.events import PlanItem, Prompt
from jackline.harnesses import registry
from jackline.harnesses.prompts import read_prompt

PATCH = """*** Begin Patch
*** Add File: new file.txt
+*** Delete File: only text
*** Update File: old.py
*** Move to: moved.py
@@
-a
+b
  *** Delete File: indented.txt\r
*** End Patch"""
PATCHED = {"writes": ("new file.txt", "moved.py"), "deletes": ("old.py", "indented.txt"), "kind": "edit"}

CALLS = [
    ("claude-code", "Bash", {"command": "ls"}, {"kind": "shell", "command": "ls", "cwd": "/p"}),
    ("claude-code", "Monitor", {"command": "tail -f x"}, {"kind": "shell", "command": "tail -f x"}),
    ("claude-code", "NotebookEdit", {"notebook_path": "n", "new_source": "1"}, {"writes": ("n",), "text": "1"}),
    ("claude-code", "MultiEdit", {"file_path": "a", "edits": [{"new_string": "x"}]}, {"writes": ("a",), "text": "x"}),
    ("claude-code", "Write", {"file_path": "a", "path": "b"}, {"writes": ("a", "b")}),
    ("claude-code", "Grep", {"pattern": "k", "path": "d", "glob": ".env"}, {"reads": ("d", "d/.env"), "text": "k"}),
    ("claude-code", "WebFetch", {"url": "file:///p/a%20b"}, {"kind": "web", "reads": ("/p/a b",)}),
    ("claude-code", "Task", {"description": "d", "prompt": "Look."}, {"kind": "agent", "text": "Look."}),
    ("claude-code", "ExitPlanMode", {"plan": "1. Do."}, {"kind": "plan", "text": "1. Do.", "plan": ()}),
    ("claude-code", "TaskCreate", {"subject": "Test"}, {"plan": (PlanItem("Test", "pending", "+Test"),)}),
    ("claude-code", "TaskUpdate", {"taskId": 2, "status": "completed"}, {"plan": (PlanItem("", "done", "2"),)}),
    ("claude-code", "TaskUpdate", {"taskId": 2, "owner": "me"}, {"plan": ()}),
    ("claude-code", "mcp__fs__write_file", {"path": "a", "content": "x"}, {"kind": "mcp", "writes": ("a",)}),
    ("claude-code", "mcp__fs__moveFile", {"source": "a", "destination": "b"}, {"deletes": ("a",), "writes": ("b",)}),
    ("claude-code", "mcp__fs__read_text_file", {"path": ".env"}, {"reads": (".env",), "writes": ()}),
    ("claude-code", "mcp__os__run_command", {"command": "rm x"}, {"kind": "mcp", "command": "rm x"}),
    ("claude-code", "mcp__hub__delete_file", {"repo": "r", "path": "a"}, {"kind": "mcp", "deletes": ()}),
    (
        "claude-code",
        "mcp__jackline__plan",
        {"items": [{"text": "a", "status": "active"}]},
        {"plan": (("a", "active", ""),)},
    ),
    ("claude-code", "SomethingNew", {"command": 3}, {"kind": "other"}),
    ("codex", "exec_command", {"cmd": "ls", "workdir": "sub/../x"}, {"command": "ls", "cwd": "/p/x"}),
    ("codex", "shell", {"command": ["/bin/zsh", "-lc", "a | b"]}, {"command": "a | b"}),
    ("codex", "shell", {"command": ["rm", "a b; c"]}, {"command": "rm 'a b; c'"}),
    ("codex", "shell", {"command": ["apply_patch", PATCH]}, PATCHED),
    ("codex", "apply_patch", {"command": PATCH}, PATCHED | {"text": "*** Delete File: only text\nb"}),
    ("codex", "apply_patch", PATCH, PATCHED),
    ("codex", "write_stdin", {"chars": "rm x\n"}, {"kind": "stdin", "command": "rm x\n"}),
    ("codex", "exec", "await tools.x()", {"kind": "code", "text": "await tools.x()"}),
    ("codex", "update_plan", {"plan": [{"step": "a", "status": "in_progress"}]}, {"plan": (("a", "active", ""),)}),
    ("gemini", "run_shell_command", {"command": "ls", "dir_path": "/other"}, {"cwd": "/other"}),
    ("gemini", "read_many_files", {"include": ["a", "b"]}, {"reads": ("a", "b")}),
    ("gemini", "web_fetch", {"prompt": "Sum up https://example.com/a please"}, {"urls": ("https://example.com/a",)}),
    ("gemini", "mcp_mem_note", {}, {"kind": "mcp"}),
    ("opencode", "patch", {"patchText": PATCH}, PATCHED),
    ("opencode", "edit", {"filePath": "a", "newString": "x"}, {"writes": ("a",), "text": "x"}),
    ("opencode", "shell", {"command": "ls", "workdir": "s"}, {"kind": "shell", "cwd": "/p/s"}),
    ("opencode", "memory_recall", {}, {"kind": "mcp"}),
    ("deepseek", "read_image", {"file_path": "a"}, {"kind": "read", "reads": ("a",)}),
    ("deepseek", "run_code", {"code": "1"}, {"kind": "code"}),
    ("deepseek", "todo_write", {"todos": [{"content": "a", "status": []}, 3]}, {"plan": (("a", "pending", ""),)}),
]


@pytest.mark.parametrize(("harness", "tool", "given", "meaning"), CALLS)
def test_a_call_is_described(harness, tool, given, meaning):
    call = registry.part(harness).describe("c1", tool, given, "/p")
    assert {name: getattr(call, name) for name in meaning} == meaning


@pytest.mark.parametrize(
    ("harness", "tool", "given"),
    [
        ("claude-code", "Bash", {}),
        ("claude-code", "Bash", {"command": {"run": "ls"}}),
        ("claude-code", "Bash", "ls"),
        ("claude-code", "Write", {"content": "x"}),
        ("claude-code", "Edit", {"file_path": ["a"]}),
        ("codex", "shell", {"command": []}),
        ("codex", "apply_patch", {"command": "--- a\n+++ b"}),
        ("gemini", "run_shell_command", {"command": "ls", "dir_path": 3}),
        ("opencode", "write", {"path": 3}),
        ("deepseek", "bash", None),
    ],
)
def test_a_malformed_shell_or_edit_call_is_an_error(harness, tool, given):
    with pytest.raises(JacklineError, match=f"The {tool} call has no"):
        registry.part(harness).describe("c1", tool, given, "/p")


@pytest.mark.parametrize(
    ("text", "source", "words"),
    [
        ("Fix <b>this</b>", "person", "Fix <b>this</b>"),
        ("Jackline should refuse that.", "person", "Jackline should refuse that."),
        ("<hook_context>Rules.</hook_context>\n\nGo on.", "person", "Go on."),
        ("Why is <system-reminder> unclosed? </x>", "person", "Why is <system-reminder> unclosed? </x>"),
        (
            "<command-message>r</command-message><command-name>/review</command-name><command-args>it</command-args>",
            "person",
            "/review it",
        ),
        ("<command-name>/exit</command-name>", "machine", None),
        ("<task-notification>done</task-notification>", "machine", None),
        ("<system-reminder>Only this.</system-reminder>", "machine", None),
        ("Jackline: the work is not done.", "machine", None),
        ("# AGENTS.md instructions for /p", "system", None),
    ],
)
def test_a_persons_words_are_told_from_other_text(text, source, words):
    assert read_prompt(text) == Prompt(words or text, source)
