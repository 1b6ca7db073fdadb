from corridor import events
from tests.release.event_reference import PAGE, reference


def test_the_event_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run python -m tests.release.event_reference"


def test_every_event_has_a_row():
    page = reference()
    assert [type for type in events.TYPES if f"\n| `{type}`" not in page] == []


def test_a_row_tells_optional_fields_and_live_events_apart():
    page = reference()
    assert "`by: str \\| None`, `why?: str` |" in page
    assert "| `model.text` (live) |" in page
    assert "| `model.done` |" in page
