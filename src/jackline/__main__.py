"""The `jackline` program."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if len(arguments) == 2 and arguments[0] == "hook" and not arguments[1].startswith("-"):
        from jackline.hook.answer import serve

        serve(arguments[1])
    else:
        from jackline.cli.app import run

        run(arguments)


if __name__ == "__main__":
    main()
