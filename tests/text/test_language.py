import pytest

from thoughtline.text.language import is_foreign


@pytest.mark.parametrize(
    "text",
    [
        "Cache ist aktiviert.",
        "Tests schlagen fehl.",
        "Datenbank antwortet langsam.",
        "Palvelin vastaa hitaasti.",
        "Seva haifanyi kazi vizuri.",
        "`parse_order()` 是线程安全的。",
        "Кэш включён.",
    ],
)
def test_short_sentences_in_other_languages(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sources: Doe et al., Roe et al., Poe et al.",
        "Cursor parameter and next_cursor field",
        "git reset -q .cache || true",
        "The café's naïve résumé parser is slow.",
        'The label reads "确定" on the second button.',
        "Run tests.",
        "",
    ],
)
def test_terse_or_unusual_english(text):
    assert not is_foreign(text)
