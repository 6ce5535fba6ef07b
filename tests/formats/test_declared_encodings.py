"""TMX and XLIFF files are decoded as their XML declaration says."""

import pytest

from phraseme.formats.bitext import read_bitext

TEMPLATES = {
    "a.tmx": '<tmx version="1.4"><header srclang="en"/><body><tu><tuv xml:lang="en">'
    '<seg>Trouble</seg></tuv><tuv xml:lang="pl"><seg>{}</seg></tuv></tu></body></tmx>',
    "a.xlf": '<xliff><file source-language="en" target-language="pl"><body><trans-unit>'
    "<source>Trouble</source><target>{}</target></trans-unit></body></file></xliff>",
}


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("ISO-8859-2", "kłopot"),
        ("windows-1250", "kłopot, część"),
        ("UTF-16", "kłopot"),
        ("ISO-8859-15", "œuvre"),
        ("KOI8-R", "хлопоты"),
        ("Shift_JIS", "面倒"),
    ],
)
def test_declared_encoding_is_used(tmp_path, name, encoding, text):
    document = f'<?xml version="1.0" encoding="{encoding}"?>\n{TEMPLATES[name].format(text)}'
    (path := tmp_path / name).write_bytes(document.encode(encoding))
    [pair] = read_bitext([path], [], (None, None), 9).pairs
    assert (pair.source, pair.target) == ("Trouble", text)
