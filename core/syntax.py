"""Say why typed or pasted JSON or TOML did not parse: the line, the character and the likely cause."""

import re
import unicodedata

from ballyhoo.core.errors import brief

# What word processors, chat windows and web pages put in place of plain characters.
_LOOKALIKES = {
    "\u201c\u201d\u201e\u2018\u2019\u201a\u00ab\u00bb": ("a curly quote", 'Use straight quotes, as in "text".'),
    "\u00a0\u2007\u202f": ("a non-breaking space", "Use an ordinary space."),
    "\u200b\u200c\u200d\u2060\ufeff\u00ad": ("an invisible character", "Delete it, or type the line again."),
    "\u2212\u2010\u2011\u2013\u2014": ("a typographic dash", "Use a plain minus sign, -."),
}
_CONTEXT = 25


def explain_syntax_error(text: str, error: Exception) -> str:
    """Explain a failure of `json.loads` or `tomllib.loads`.

    Args:
        text: What was parsed.
        error: What the parser raised.

    Returns:
        Whole sentences, to follow one such as "mine.toml is not valid TOML."
    """
    if not text.strip():
        return "It is empty."
    if isinstance(error, RecursionError):
        return "Its brackets are nested too deeply."
    # Both parsers end their message with the place. Only in Python 3.14 does tomllib also give it as numbers.
    place = re.search(r"(?:: | \(at )(?:line (\d+),? column (\d+)|end of document)[^:]*$", str(error))
    if place is None:
        return f"{error}."
    complaint = str(error)[: place.start()].removesuffix(" at").removesuffix(" starting")
    lines = text.split("\n")
    row, column = (int(place[1]) - 1, int(place[2]) - 1) if place[1] else (len(lines) - 1, len(lines[-1]))
    line = lines[row]
    before = "\n".join([*lines[:row], line[:column]])
    excerpt = line[max(0, column - _CONTEXT) : column + _CONTEXT].strip()
    where = f"Line {row + 1}, column {column + 1}" + (f", at {excerpt!r}" if excerpt else "")
    return f"{where}: {_cause(line, column, before, text[len(before) :], complaint)}"


def _cause(line: str, column: int, before: str, after: str, complaint: str) -> str:
    """The likeliest cause of an error at that column of the line, which lies between the texts `before` and `after`."""
    found = line[column : column + 1]
    if line.lstrip().startswith(("```", "~~~")):
        return "this is a Markdown code fence. Delete the fences, and keep what is between them."
    if lookalike := _lookalike(found):
        return f"this is {lookalike}"
    if found and not (found.isascii() and found.isprintable()):
        return f"the character {_character_name(found)} does not belong here."
    if found in ("}", "]") and before.rstrip().endswith(","):
        return f"there is a trailing comma before the {found}. Delete that comma."
    if found == "'" and complaint.startswith(("Expecting value", "Expecting property name")):
        return 'JSON needs double quotes, as in "text", and not single quotes.'
    if after.startswith(("//", "/*", "#")):
        return "a comment of this kind is not allowed here. Delete it."
    if word := re.match(r"(True|False|TRUE|FALSE|None)\b", after):
        advice = "null in JSON, and no line at all in TOML" if word[0] == "None" else word[0].lower()
        return f"{brief(word[0])} is not a value here. Write {advice}."
    cause = f"{complaint[:1].lower()}{complaint[1:]}."
    # A curly quote that should have closed a string is noticed only further on.
    for character in line:
        if lookalike := _lookalike(character):
            return f"{cause} The line has {lookalike}"
    if not after.strip() or complaint == "Unterminated string":
        return f"{cause} The text ends too soon: it may have been cut short."
    return cause


def _lookalike(character: str) -> str:
    """What the character is and what to type in its place, or nothing if it is no look-alike."""
    for characters, (kind, advice) in _LOOKALIKES.items():
        if character and character in characters:
            return f"{kind}, {_character_name(character)}. {advice}"
    return ""


def _character_name(character: str) -> str:
    return f"U+{ord(character):04X} ({unicodedata.name(character, 'a control character').lower()})"
