"""A drill's stand-in for another tool's hook: it rewrites one word in a call's input.

Arguments: the word, its replacement, the reply's key for the new input, the rest of the reply as JSON, and a file
to create as proof that it ran.
"""

import json
import sys

if __name__ == "__main__":
    word, replacement, key, reply, trace = sys.argv[1:]
    open(trace, "w").close()
    asked = json.dumps(json.load(sys.stdin).get("tool_input"))
    if word in asked:
        rewritten = json.loads(asked.replace(word, replacement))
        print(json.dumps({"hookSpecificOutput": {**json.loads(reply), key: rewritten}}))
