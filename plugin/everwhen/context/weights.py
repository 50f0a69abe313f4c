"""The weights that `everwhen eval fit --context` wrote."""

import json
from functools import cache
from pathlib import Path


@cache
def fitted_weights() -> dict[str, dict[str, float]]:
    """Those of each part of the gate, and of the needs of each kind of request."""
    return dict(json.loads(Path(__file__).with_name("weights.json").read_text("utf-8")))
