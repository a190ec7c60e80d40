"""The `jackline` program in a process of its own, forked from one that has already imported it.

Not from pytest's process: a child must not inherit a test's patches or its open SQLite connections.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jackline

_PACKAGE = Path(jackline.__file__).parent
_PRELOADED = ("cli", "drift", "harnesses", "hook", "shell")  # with all that these import
_STREAMS = ("stdin", "stdout", "stderr")

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        "pytest",  # each child imports its parent's main script again
        "typer.rich_utils",
        *(
            ".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
            for folder in _PRELOADED
            for path in sorted((_PACKAGE / folder).rglob("*.py"))
        ),
    ]
)


def run_forked(arguments, cwd, stdin, env, timeout, patch=""):
    """`patch` is code that runs first."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stdin").write_text(stdin)
        process = _context.Process(target=_main, args=(arguments, os.fspath(cwd), env, folder, patch))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            process.join()
            raise subprocess.TimeoutExpired(arguments, timeout)
        return process.exitcode, Path(folder, "stdout").read_text(), Path(folder, "stderr").read_text()


def _main(arguments, cwd, env, folder, patch):
    from jackline.__main__ import main

    gc.freeze()
    for number, name in enumerate(_STREAMS):
        os.dup2(os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    tempfile.tempdir = None
    sys.argv = ["jackline", *arguments]
    exec(patch, {})
    main()
