"""The `jackline` program. Its imports wait until it is clear that the server will not do the work."""

import sys

from jackline.hook.client import WorkerDied, hand_over


def main() -> None:
    arguments, death = sys.argv[1:], None
    is_hook = len(arguments) == 2 and arguments[0] == "hook" and not arguments[1].startswith("-")
    if is_hook or arguments == ["mcp"]:
        try:
            hand_over(arguments)
        except WorkerDied as error:
            death = error
    if sys.flags.no_site:  # as the registered command starts it
        import site

        site.main()
    import gc

    gc.disable()  # all that the imports build stays alive, so a search for garbage only delays the start
    if is_hook:
        from jackline.hook.answer import serve, serve_death

        gc.freeze()  # and the end
        if death:
            serve_death(arguments[1], sys.stdin.buffer.read() if death.payload is None else death.payload)
        serve(arguments[1])
    if death:
        sys.exit("jackline: The memory server died. Have the harness start it again.")
    from jackline.cli.app import run

    run(arguments)


if __name__ == "__main__":
    main()
