"""The layers of the parser, each built on the one before: scanner, words, dollars, redirections, lists."""
