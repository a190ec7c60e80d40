"""The `jackline` program. Its imports wait until it is clear that the server will not do the work."""

import sys

from jackline.hook.client import hand_over


def main() -> None:
    arguments = sys.argv[1:]
    is_hook = len(arguments) == 2 and arguments[0] == "hook" and not arguments[1].startswith("-")
    if is_hook or arguments == ["mcp"]:
        hand_over(arguments)
    if sys.flags.no_site:  # as the registered command starts it
        import site

        site.main()
    if is_hook:
        from jackline.hook.answer import serve

        serve(arguments[1])
    else:
        from jackline.cli.app import run

        run(arguments)


if __name__ == "__main__":
    main()
