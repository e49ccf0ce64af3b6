"""Reads the examples out of the docs."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def read_code_blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
