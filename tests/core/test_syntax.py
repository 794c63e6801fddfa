"""An error in a typed or pasted file names its cause."""

import tomllib

import pytest

from ballyhoo import InputError
from ballyhoo.core.files import parse_json, read_text
from ballyhoo.core.syntax import explain_syntax_error


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("", "", "It is empty"),
        (" \n", "", "It is empty"),
        ('{\n \u201cgame\u201d: "x"\n}', "Line 2, column 2", "curly quote, U+201C"),
        ('{\n "game\u201d: "x"\n}', "Line 2", "curly quote, U+201D"),
        ('{\n "game": "x\u201d\n}', "Line 2", "curly quote, U+201D"),
        ('{\n\u00a0"game": 1}', "Line 2, column 1", "non-breaking space"),
        ('{"seed": \u200b1}', "Line 1, column 10", "invisible character"),
        ('{"coins": \u22121}', "Line 1, column 11", "minus sign"),
        ('{"seed"\uff1a 1}', "Line 1, column 8", "fullwidth colon"),
        ('{"rolls": [1, 2,]}', "Line 1", "trailing comma"),
        ('{"seed": 1,\n}', "Line", "trailing comma"),
        ('```json\n{"seed": 1}\n```', "Line 1, column 1", "Markdown code fence"),
        ('{"seed": 1}\n```', "Line 2, column 1", "Markdown code fence"),
        ("{'seed': 1}", "Line 1, column 2", "double quotes"),
        ('{"seed": 1 // mine\n}', "Line 1, column 12", "comment"),
        ('{"finished": True}', "Line 1, column 14", "Write true"),
        ('{"agent": None}', "Line 1, column 11", "null"),
        ('{"rolls": [1, 2', "Line 1, column 16", "cut short"),
        ('{"game": "circ', "Line 1, column 10", "cut short"),
        ('{"a": 1\n "b": 2}', "Line 2, column 2", "expecting ',' delimiter"),
        pytest.param("[" * 100_000, "", "nested too deeply", id="deep"),
    ],
)
def test_json(text, place, cause):
    with pytest.raises(InputError, match="The record is not valid JSON") as refusal:
        parse_json(text, "The record")
    assert place in str(refusal.value)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("[rules]\nreward = \u201cwin\u201d\n", "Line 2, column 10", "curly quote"),
        ('[rules]\nreward = "win\u201d\n', "Line 2", "curly quote"),
        ('[rules]\nreward = "win\u201d', "Line 2", "curly quote"),
        ("[rules]\nplayers\u00a0= 3\n", "Line 2, column 8", "non-breaking space"),
        ("```toml\n[rules]\n```\n", "Line 1, column 1", "Markdown code fence"),
        ("[rules]\nallow_debt = True\n", "Line 2, column 14", "Write true"),
        ("[rules]\nplayers: 3\n", "Line 2, column 8, at 'players: 3'", "expected '='"),
        ("[rules]\nhire_prices = [1, 2", "Line 2", "cut short"),
    ],
)
def test_toml(text, place, cause):
    with pytest.raises(tomllib.TOMLDecodeError) as failure:
        tomllib.loads(text)
    explanation = explain_syntax_error(text, failure.value)
    assert place in explanation
    assert cause in explanation


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_cause_is_named_in_any_encoding(encoding, tmp_path):
    data = '{\r\n "kind": "game record",\r\n "game": \u201ccircus-divas\u201d\r\n}'.encode(encoding)
    (tmp_path / "game.json").write_bytes(data)
    for text in data, read_text(tmp_path / "game.json", "record", 1000):
        with pytest.raises(InputError, match=r"Line 3, column 10.*curly quote"):
            parse_json(text, "The record")


def test_curly_quotes_within_text_are_kept():
    assert parse_json('{"name": "\u201cAnn\u201d"}'.encode(), "The record") == {"name": "\u201cAnn\u201d"}
