"""What is kept of a removed fact, and the rule for when a sentence repeats it.

Users, tools and models all repeat a fact in their own words, so it is found by its terms. One term is seldom enough:
the same word or amount turns up in talk of other things.
"""

from __future__ import annotations

import dataclasses
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from corridor.memory.phrases import Term, sentences_of, terms_of
from corridor.memory.tables.facts import FactRow
from corridor.memory.tables.removals import Removal
from corridor.store.portable import to_text

_ALWAYS_ENOUGH = 4  # terms, however long the fact is
_MOST_BETWEEN = 3  # other terms, between two of one repetition
# An e-mail address, a code of letters and digits, or a long number that is not a date.
_ID = re.compile(r".+@.+|(?=.*\d.*\d.*\d)(?=.*[A-Za-z]).{6,}|(?!\d{4}-\d\d-\d\d$)(?:\d-?){7,}")


@dataclass(frozen=True, slots=True)
class Trace:
    """One sentence of a fact, as digests of its terms.

    `words` are all of them, and `gone` those that no longer hold. Of those, `telling` are its names and numbers, `ids`
    can mean nothing else, and `point` is what it says. `fact` is its id, and `run` stored it.
    """

    words: list[str]
    gone: list[str]
    telling: list[str]
    needs: int
    ids: Sequence[str] = ()
    point: Sequence[str] = ()
    fact: str = ""
    run: int = 0

    def masks(self, sentence: Sequence[Term], *, is_about_it: bool) -> Iterator[Term]:
        for group in self._groups(sentence):
            found = {term.digest for term in group}
            if len(found) >= (self.needs if found.isdisjoint(self.telling) else 2):
                masked: Sequence[str] = self.gone
            else:
                masked = [*self.ids, *self.point] if is_about_it else self.ids
            yield from (term for term in group if term.digest in masked)

    def _groups(self, sentence: Sequence[Term]) -> list[list[Term]]:
        """The fact's terms that stand close together."""
        groups: list[list[Term]] = []
        last = 0
        for index, term in enumerate(sentence):
            if term.digest in self.words:
                if not groups or index - last - 1 > _MOST_BETWEEN:
                    groups.append([])
                groups[-1].append(term)
                last = index
        return groups


def removals_of(facts: Iterable[FactRow], new_text: str = "") -> list[Removal]:
    """What to record when facts are deleted, or replaced by `new_text`."""
    kept = {term.digest for term in terms_of(new_text)}
    return [
        Removal(fact.entity, json.dumps(dataclasses.asdict(trace)))
        for fact in facts
        for sentence in sentences_of(to_text(fact.text))
        if (trace := _trace(fact, sentence, kept)).gone
    ]


def _trace(fact: FactRow, sentence: str, kept: set[str]) -> Trace:
    terms, opening = terms_of(sentence), len(sentence) - len(sentence.lstrip())

    def gone(some: Iterable[Term]) -> list[str]:
        return sorted({term.digest for term in some} - kept)

    words = sorted({term.digest for term in terms})
    names = [term for term in terms if term.start > opening and term.text[0].isupper()]
    numbers = [term for term in terms if any(map(str.isdigit, term.text))]
    point = [term for term in names + numbers if len(term.text) > 2] + terms[-1:]
    needs = max(2, min(len(words) // 2 + 1, _ALWAYS_ENOUGH))
    # A shared fact is held against every entity's history, where a name or an id has other reasons to be.
    telling = gone(names + numbers) if fact.entity else []
    ids = gone(term for term in terms if _ID.fullmatch(term.text)) if fact.entity else []
    return Trace(words, gone(terms), telling, needs, ids, gone(point), fact.id, fact.run)
