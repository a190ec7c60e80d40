"""Inline JavaScript, Ruby, Perl and PHP, read as tokens: calls whose arguments are text, names, sums and joins."""

import re
from collections.abc import Iterator
from os.path import join

from jackline.shell.effects import DOWNLOADED, UNKNOWN, is_known
from jackline.shell.inline.actions import act, by_name
from jackline.shell.invocation import Invocation

_TOKEN = re.compile(r"""(?s)//[^\n]*|/\*[\s*](?:[^*]|\*(?!/))*+|(["'`])(?:\\.|(?!\1)[^\\])*+\1?|\$?\w+|\S|\n""")
_INSERTED = re.compile(r"[$#]\{([^{}]{0,200})\}")
_LONGEST_CALL = 200  # tokens

_NODE = by_name(
    {
        "open": "open",
        "read": "readFile createReadStream readTextFile",
        "write": "writeFile appendFile createWriteStream truncate writeTextFile outputFile writeJson Bun.write",
        "create": "mkdir",
        "mode": "chmod chown",
        "delete": "unlink",
        "delete-tree": "rm rmdir Deno.remove removeSync emptyDir",
        "move": "rename",
        "copy": "copyFile",
        "copy-tree": "cp",
        "write-second": "symlink",
        "chdir": "chdir",
        "shell": "exec",
        "start": "spawn execFile",
        "evaluate": "eval",
    }
)
_OTHERS = by_name(
    {
        "open": "open File.new fopen",
        "read": "File.read File.readlines File.foreach IO.read file_get_contents readfile",
        "write": "File.write IO.write File.truncate file_put_contents",
        "create": "mkdir mkdir_p FileUtils.touch",
        "delete": "unlink File.delete rmdir FileUtils.rm rm_f",
        "delete-tree": "rm_rf rm_r remove_dir rmtree remove_tree",
        "move": "rename FileUtils.mv",
        "copy": "FileUtils.cp copy",
        "copy-tree": "cp_r",
        "shell": "system exec shell_exec passthru",
    }
)


def follow_script(run: Invocation, code: str, arguments: list[str]) -> None:
    is_node = run.name not in ("ruby", "perl", "php")
    tokens = [match[0] for match in _TOKEN.finditer(code) if not match[0].startswith(("//", "/*"))]
    run.trace.step(len(tokens) // 50)
    reader = _Reader(run, tokens, "+" if run.name not in ("perl", "php") else ".")
    reader.names |= {f"process.argv.{number}": word for number, word in enumerate(arguments, 1)}
    actions = dict(_NODE if is_node else _OTHERS)
    if is_node and "fetch" in tokens and ("eval" in tokens or "Function" in tokens):
        act(run, "evaluate", DOWNLOADED)
    for at, token in enumerate(tokens):
        following = tokens[at + 1 : at + 3]
        if following[:1] == ["="] and following[1:] not in (["="], [">"], ["~"]):
            reader.names[token] = "".join(reader.arguments(at + 2)[:1]) or UNKNOWN
        elif following == ["of", "["] or token in ("forEach", "map"):
            reader.note_loop(at)
        elif following[:1] in ([":"], ["as"]) and (renamed := actions.get(token.removesuffix("Sync"))):
            actions["".join(following[1:])] = renamed  # const {unlinkSync: remove} = ...
        elif token.startswith("`") and not is_node:
            run.shell(reader.text(token), strict=False)
        elif token[0].isalpha() and (following[:1] == ["("] or not is_node):
            owner = tokens[at - 2] if at > 1 and tokens[at - 1] == "." else ""
            action = actions.get(f"{owner}.{token}") or actions.get(token) or actions.get(token.removesuffix("Sync"))
            # Regular expressions have an `exec` too.
            if action and not (is_node and token == "exec" and "child_process" not in code):
                for args in reader.each_reading(at + 1 + (following[:1] == ["("])):
                    _act(run, action, args)


def _act(run: Invocation, action: str, args: list[str]) -> None:
    if run.name == "perl" and action == "open":  # open(HANDLE, MODE, PATH), or the mode in front of the path
        spec = "".join(args[1:3])
        args = [spec.lstrip("+<> "), ">" if spec.startswith((">", "+")) else ""]
    if action == "start" or (action == "shell" and run.name in ("perl", "ruby") and args[1:]):
        run.start(args)
    elif action == "evaluate" and DOWNLOADED in run.stdin and not (args and all(map(is_known, args))):
        act(run, action, DOWNLOADED)
    elif args:
        act(run, action, *args[:2])


class _Reader:
    def __init__(self, run: Invocation, tokens: list[str], plus: str) -> None:
        self.run, self.tokens, self.plus = run, tokens, plus
        self.names = {"__dirname": run.scope.cwd}
        self._loop: tuple[str, list[str]] = ("", [UNKNOWN])  # the latest loop's variable and items

    def note_loop(self, at: int) -> None:
        """`for (x of [...])` or `[...].forEach(x => ...)`."""
        if self.tokens[at + 1 : at + 2] == ["of"]:
            self._loop = (self.tokens[at], self.arguments(at + 3))
        elif at > 2 and self.tokens[at - 2] == "]" and "[" in (before := self.tokens[max(at - _LONGEST_CALL, 0) : at]):
            name = next((token for token in self.tokens[at + 1 : at + 5] if token != "("), "")
            self._loop = (name, self.arguments(at - before[::-1].index("[")))

    def each_reading(self, at: int) -> Iterator[list[str]]:
        name, items = self._loop
        for item in items or [UNKNOWN]:
            self.names |= {name: item} if name else {}
            yield self.arguments(at)

    def text(self, token: str) -> str:
        text = token[1:-1].replace("\\" + token[0], token[0]).replace("\\n", "\n")
        if token[0] == "'" or "{" not in text:
            return text
        text = text.replace("$ENV{HOME}", self.run.scope.get("HOME"))
        return _INSERTED.sub(lambda match: self._named(match[1].removesuffix("()")), text)

    def _named(self, name: str) -> str:
        scope = self.run.scope
        if name.startswith("process.env."):
            return scope.get(name[12:])
        known = {"homedir": scope.get("HOME"), "home": scope.get("HOME"), "cwd": scope.cwd, "tmpdir": "/tmp"}
        return self.names.get(name) or known.get(name.rpartition(".")[2] if "." in name else "", UNKNOWN)

    def arguments(self, at: int) -> list[str]:
        """The values from `at` to the closing bracket or the end of the statement. Lists are flattened."""
        self.run.trace.step()
        return self._listed(self.tokens[at : at + _LONGEST_CALL][::-1])

    def _listed(self, waiting: list[str]) -> list[str]:
        values, value, name = list[str](), "", ""
        term = ""  # the operand that is being read
        while waiting and (token := waiting.pop()) not in (")", "]", "}", ";") and (token != "\n" or not term):
            if token in (",", self.plus):
                value, term, name = value + term, "", ""
                if token == ",":
                    values, value = [*values, value], ""
            elif token[0] in "\"'`":
                term = self.text(token)
            elif token in ("(", "[", "{"):
                inner = self._listed(waiting)
                if token == "[" and not name:
                    values += inner[:-1]
                    term = "".join(inner[-1:])
                elif token == "[":
                    term = self._named(f"{name}.{''.join(inner)}")
                else:
                    term = self._called(name, inner)
            elif token != "\n":
                name = name + token if token == "." or name.endswith(".") else token
                term = name if name.isdecimal() else self._named(name)
        return [*values, value + term] if value + term else values

    def _called(self, name: str, args: list[str]) -> str:
        if name.rpartition(".")[2] in ("join", "resolve", "expand_path") and args:
            path = join(*args) if name.endswith("resolve") else "/".join(args)
            return self.run.scope.get("HOME") + path[1:] if path.startswith("~/") else path
        return self._named(name)
