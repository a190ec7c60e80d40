"""`jackline schema`."""

import json

from jackline.config.load import json_schema


def command() -> None:
    """Print the JSON Schema of jackline.toml, for an editor's completion and checks.

    Example: `jackline schema > jackline.schema.json`
    """
    print(json.dumps(json_schema(), indent=2))
