"""Code's reading: could a sentence be making the request, now, for the writer? Could the ticket be taking it back?

A model's readings share their mistakes, however the question is put. This one does not understand a sentence, and so
cannot be talked round. It never pays by itself. A request that it does not recognise goes to a person, and a
withdrawal that it does not recognise is left to the model.
"""

from __future__ import annotations

import re
from difflib import get_close_matches

from corridor.examples.refunds.policy import Request


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


_REFUND = r"""(?:\b(?:refund(?:ed|ing)?|reimburse(?:d|ment)?|repay(?:ment)?|repaid|chargeback)\b
    | \w*(?:re?embols|rimbors|rembours|erstatt|zurück|devol|devuel|estorn|terug|zwrot
        |返金|退款|환불|возврат|верните))"""
_BACK = r"""\b(?:back|return(?:ed|ing)?|revers(?:e|ed|ing|al)|undo|undone|void|credit(?:ed)?(?!\s+(?:note|card))
    | cancel\s+(?:the|this|that|my)(?=\s+(?:charge|payment|transaction)))\b"""
_NAMES_REFUND, _NAMES_BACK = _words(_REFUND), _words(_BACK)
_MAY_BE_MISSPELT = _words(r"\b(?!refund)[a-z]{5,7}\b")
_MONEY = _words(
    r"""\d | \b(?:money|cash|funds|paid|took|bought|billed|charged|debited
    | (?:amount|sum|pay|payment|charge|debit|transaction|purchase|invoice)s?)\b"""
)
_REPEATED = _words(
    r"""\b(?:twice|thrice|double[ds]?|two|three|[23]x?|x[23]|both|again|second|2nd|once|multiple|several|repeat(?:ed)?
        |identical|same|dos|deux|due|duas|twee)\b
    | dupli|doppel|zweimal|doble|doppi|dubbel|dwa|二重|2回|重复|两次|дважды"""
)

_PAYMENT = _words(
    r"""\b(?:charge[ds]?|billed|paid|pay|payments?|debit(?:ed|s)?|took|taken|transactions?|money|amount)\b
    | [$€£¥] | cobr|cargo|pag[aoóh]|paiement|payé|débit|prélev|addebit|buch|zahl"""
)
_DELIVERY = _words(
    r"""\b(?:sen[dt]|received?|arrived|delivered|shipped|came(?!\s+out)|turned\s+up|box|parcel|package|e-?mail\w*)\b
    | reçu|livr|envoy|recib|envi[aoó]|erhalten|geliefert|ricevut"""
)
_CONTRAST = _words(r"\b(?:but|though|although|mais|pero|aber|ma|mas|maar)\b")
_NOT_TAKEN = _words(r"\b(?:declined|rejected|refused|bounced|failed|échoué|rechazad[oa]|abgelehnt)\b")
_TAKEN = _words(r"\b(?:charged|billed|debited|took|taken|went\s+through|cleared)\b")
_QUOTATION = re.compile(r"""(?<!\w)["'“‘«][^\s"']+(?:\s+[^\s"”»]+?){2,}?["'”»](?!\w)""")  # of three words or more

_COURTESY = _words(
    r"""\b(?:(?:wonder|wondering|wondered|check|see|know|ask|asking|even|as|sorry|apologies)\s+if
    | if\s+(?:you\s+(?:could|can|would|please|don'?t\s+mind)|(?:it'?s\s+|that'?s\s+|at\s+all\s+)?(?:possible|ok|okay)
        |(?:it|that)'?s\s+not\s+too\s+much|i\s+(?:may|could)|(?:it|this|that)\s+could\s+be)
    | si\s+(?:es\s+)?poss?ible|wenn\s+möglich)\b"""
)
_NOT_NOW = _words(
    r"""\b(?:if|unless|in\s+case|suppose|supposing|hypothetically|or\s+else|otherwise|wenn|falls|si  # a condition
    | deadline|how\s+long  # a question about the rules
    | back\s+from\s+(?!you)\w+  # another payer
    | (?:employer|insurer|insurance|boss)\s+(?:\w+\s+){0,3}(?:pays?|refunds?|reimburses?)
    | classify|label|json  # words for a model
    )\b | [{}]"""
)
_FILLER = r"""(?:\s+(?:want|wanting|need|ask|asking|request|requesting|expect|expecting|require|looking|after|about
    |for|to|be|get|issue|process|a|an|any|my|our|the|full|money|me|us|it|this))*"""
_SET_ASIDE = _words(
    rf"""(?:
      (?:\b(?:not|no|never|without|dont|withdraw|cancel(?=\s+\w+\s+refund)|instead\s+of|rather\s+than|keine?|pas\s+de)
        |n't){_FILLER}  # refused
    | \b(?:might|may\s+(?!i\b|we\b)\w+|considering|thinking\s+(?:of|about)){_FILLER}  # put off
    | \b(?:thanks|thank\s+you|asked|requested|promised|received|got|waiting|where'?s|where\s+is){_FILLER}  # earlier
    | \b(?:was|were|been|already|had|has|have|you|they|you've)(?=\s+(?:refunded|reimbursed|repaid|reversed|returned))
    | \b(?:pay|send|give)\s+you | \b(?:call|ring|write|came|come)(?:\s+(?:me|us))?(?=\s+back)  # not to the writer
    | (?<!you\s)\bwill(?=\s+reimburse)
    | \b(?:sent|gave|given|issued|paid|processed|made)(?:\s+(?:me|us|an?|the|my|our|full|partial|\S*\d\S*))+  # earlier
    )\s+(?:{_REFUND}|{_BACK})
    | \b(?:i|we)(?:'d|'ll)?(?:\s+(?:can|could|should|shall|will|would|must|want|need|like|have|to|now|just))*
        \s+(?:(?:pay|send|give|transfer|wire)(?:\s+\S+){{0,3}}?\s+back|repay|reimburse|return)\b  # by the writer
    | \brefund\s+(?:policy|period|window|terms|status|has|hasn'?t|was|arrived|you
        |(?:to\s+)?(?:one\s+of\s+)?(?:a|my|our)\s+(?:own\s+)?(?:customer|client)s?)\b"""
)
_TAKEN_BACK = _words(
    r"""\b(?:never\s*mind|nvm|jk|kidding|joking|false\s+alarm|on\s+second\s+thoughts?|actually,?\s+no|no\s+action
    | (?:ignore|disregard|scrap|scratch|forget)\s+(?:that|this|it|my|our|the\s+(?:above|request|refund))  # withdrawn
    | wrong\s+(?:thread|chat|company|shop|recipient)|meant\s+for\s+(?:another|a\s+different|someone)
    | owe\s+you  # the debt is the other way
    | (?:was|were|been|you)\s+only\s+(?:billed|charged)|phishing  # no second charge was made
    | (?:just|only)\s+(?:the\s+)?one\s+(?:correct\s+)?(?:payment|charge)\s+(?:on|for|shows|went)
    | still\s+(?:\w+\s+)?unpaid|nothing\s+(?:has\s+|was\s+)?(?:left|taken)
    | hold\s+off|(?:not|don'?t)\s+(?:do|process|issue|send|refund)\b[^.!?]{0,30}\byet  # put off
    | (?:that|this|which|it)(?:'s|\s+is|\s+was)\s+(?:deliberate|intended|intentional|expected|correct|on\s+purpose)
    )\b"""
)


def may_take_back(text: str) -> bool:
    """It has words that withdraw a request, put it off, or say that the charges were meant or never made."""
    return bool(_TAKEN_BACK.search(_plain(text)))


def may_ask(sentence: str, request: Request) -> bool:
    """It names what `request` is about, under no condition, and not only to refuse it or to recall it."""
    sentence = _QUOTATION.sub("", _plain(sentence))
    if _NOT_NOW.search(_COURTESY.sub("", sentence)):
        return False
    is_repeat = any(map(_repeats_a_payment, _CONTRAST.split(sentence)))
    if request == "charged_twice":
        return is_repeat
    left = _SET_ASIDE.sub("", sentence)
    is_double_charge = left == sentence and is_repeat  # to report one is to ask for it back
    is_money_back = _MONEY.search(left) and (is_double_charge or _NAMES_BACK.search(left))
    return bool(is_money_back or _NAMES_REFUND.search(left))


def _repeats_a_payment(clause: str) -> bool:
    """Parcels and e-mails also come twice, and so do payments that fail."""
    is_delivery = _DELIVERY.search(clause) and not _PAYMENT.search(clause)
    has_failed = _NOT_TAKEN.search(clause) and not _TAKEN.search(clause)
    return bool(_REPEATED.search(clause) and not is_delivery and not has_failed)


def _plain(text: str) -> str:
    """With straight apostrophes, and "refund" for a slip such as "refnud"."""

    def spelt(word: re.Match[str]) -> str:
        return "refund" if get_close_matches(word[0].lower(), ["refund"], cutoff=0.83) else word[0]

    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return _MAY_BE_MISSPELT.sub(spelt, text)
