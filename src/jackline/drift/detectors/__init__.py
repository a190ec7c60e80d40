"""One detector a file. Each is a field of `engine.Watch`."""
