"""Code's reading: has a sentence the form of a request for money back, or of a report of a double charge?

A model's readings share their mistakes, however the question is put. This one does not understand a sentence, and so
cannot be talked round. It never pays by itself, and a request that it does not recognise goes to a person.
"""

from __future__ import annotations

import re
from difflib import get_close_matches

from corridor.examples.refunds.policy import Request


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


def _within(words: int) -> str:
    return rf"\W+(?:\w+\W+){{0,{words}}}?"


# Money back: named, and asked for.
_REFUND = r"\b(?:refund(?:ed|ing)?|reimburs(?:e|ed|ing|ement)|repay(?:ment)?|repaid)\b"
_BACK = r"""\b(?:back|return(?:ed|ing)?|rever(?:t|se|sed|sing|sal)|undo|undone|void|remit(?:ted)?|recover
    | (?<!store\s)credit(?:ed)?(?!\s+(?:note|card))
    | cancel\s+(?:the|this|that|my)(?=\s+(?:charge|payment|transaction)))\b"""
_NAMES_REFUND, _NAMES_BACK = _words(_REFUND), _words(_BACK)
_IT_BACK = _words(r"\b(?:it|that)\s+back\b")
_MONEY = _words(r"[$€£¥] | \b(?:money|cash|funds|dosh|quid|(?:cent|buck|dollar|euro|pound)s?|penny)\b")
_PAID = _words(
    r"""\d\d | \b(?:paid|spent|took|bought|billed|charged|debited|card
    | (?:amount|sum|pay|payment|charge|debit|transaction|purchase|invoice|fee|price)s?)\b"""
)
_ASKS = _words(
    r"""\b(?:please|pls|plz|kindly|go\s+ahead|help\s+me|gimme|wanna|any\s+(?:chance|way)|how\s+about|possible
    | want|need|expect|request(?:ing)?|demand(?:ing)?|ask(?:ing)?|require|insist|claim(?:ing)?|seek(?:ing)?
    | wish|hoping|keen|owe\s+(?:me|us)|entitled|appreciate|grateful|obliged|prefer(?:red)?|is\s+fine
    | (?:would|'d|id|should)\s+(?:\w+\s+)?(?:like|love|rather)|(?:i|we)(?:'ll|\s+will)\s+(?:have|take|be\s+having)
    | (?:can|could|may|would|will|do)\s+(?:i|we|you|u|ya|it|that|this|the|my|someone|somebody))\b
    | (?:^|[,:;()-]|\b(?:so|and|just|now|then))\W*  # an order
        (?:return|reverse|undo|void|cancel|give|send|put|pay|credit|process|issue|chuck|cough|hand)\b"""
)
_ASKS_ABROAD = _words(
    r"""(?:quiero|quisiera|solicito|pido|necesito|gustaría|favor|pueden|podem|vorrei|chiedo|favore|gostaria|quero|bitte|möchte
        |hätte|fordere|können|merci\s+de|voudrais|veux|souhaite|demande|veuillez|pouvez|graag|wil\b|proszę)
      .*(?:re?embols|rimbors|rembours|erstatt|zurück|devol|devuel|estorn|terug|zwrot)
    | \b(?:erstatten|remboursez|rimborsate|devuélv|devolvam|верните) | 返金|退款|환불"""
)

# A double charge: a payment, and in the same breath its repeat.
_PAYMENT = r"""(?:charges?|payments?|debits?|transactions?|billing|withdrawals?|deductions?|collection|settlement
    |amounts?)"""
_TAKEN = r"""(?:charged?|bill(?:ed)?|debit(?:ed)?|paid|pay|took|taken?|deducted|collect(?:ed)?|withdrawn|settled|hit
    |processed|captured|cleared|posted|(?:went|gone|go|came|come)\s+(?:through|thru|out|off)|left\s+(?:my|our))"""
_TWICE = r"""(?:twi[cs]e(?!\s+(?:a|per|that|as)\b)|thrice
    |(?:two|three|four|\d|multiple|several|both)\s+(?:times?|occasions)
    |[23]x|x[23]|more\s+than\s+(?:once|one\s+time)|(?:a|the)\s+second\s+time|in\s+duplicate
    |double[d]?(?!-)|duplicated|repeated)"""
_REPEATS_A_PAYMENT = _words(
    rf"""\b(?:{_TAKEN}|{_PAYMENT}|money|card|statement|invoice|appears?|shows?|\d+){_within(9)}{_TWICE}\b
    | \b{_TWICE}{_within(4)}{_TAKEN}\b
    | \b{_TAKEN}{_within(2)}same\s+(?:{_PAYMENT}|invoice|bill)\b | \bfrom\s+(?:me|us){_within(1)}{_TWICE}\b
    | \b{_TAKEN}{_within(6)}(?:two|2)\s+(?:identical|separate|equal|lots)\b
    | \b{_PAYMENT}\s+again\b | \b(?:two|2)\s+lots\s+of\b | (\d[\d.,]+)\s*(?:\+|and\s+(?:another)?)\s*\D?\1\b
    | \b(?:double|duplicated?|repeat(?:ed)?|identical|two|three|[23]|both|second|2nd|multiple){_within(3)}{_PAYMENT}\b
    | \bdouble\W?(?:charg|bill|debit|dip|pa[iy]) | \boverpayment
    | \b(?:charged|billed|debited|took|taken|collected|paid|came\s+out){_within(5)}again\b
    | \bsame{_within(2)}(?:{_PAYMENT}|invoice|bill){_within(6)}(?:both|again|as\s+well|too)\b
    | \bboth{_within(3)}{_TAKEN}\b | \b{_TAKEN}{_within(4)}both\b
    | \bduplicat(?:es?|ion)(?:\W*$|[,;]|\s+(?:and|on|in|showing|from)\b) | \bmore\s+than\s+one{_within(1)}{_PAYMENT}\b
    | ^(?=.*(?:cobr|cargo|pag[aoóh]|paiement|payé|débit|prélev|addebit|buch|zahl|płac|pobra
        |afgeschreven|betaald|請求|扣|списа))
      .*(?:dos\s+(?:veces|cargos)|deux\s+fois|due\s+volte|duas\s+vezes|twee\s+keer|duplic[ao]d|doppel|zweimal|doble
        |doppi|dubbel|dwa\s+razy|二重|重复|两次|дважды)"""
)
_NOT_A_REPEAT = _words(
    r"""\b(?:thought|thanks?\s+(?:you\s+)?for|refunded|credited|avoid|worried|afraid
    | will|would\s+(?:i|we|it|that|\w+ing)
    | (?:don'?t|not)\s+(?:want|wanna|intend|be)|to\s+(?:be|get)\s+(?:charged|billed)
    | (?:can|could|may)\s+(?:i|we)\s+(?:pay|be|split)
    | (?:not|never|\w+n't)\s+(?:been\s+)?(?:charged|billed|double)|on\s+purpose|rightly|as\s+agreed
    | pending|charged\s+(?:with|the\s+(?!same|card|amount|full|invoice))\w*)\b"""
)
_CONTRAST = _words(r"\b(?:but|though|although|mais|pero|aber|ma|mas|maar)\b")
_FAILED = _words(r"\b(?:declined|rejected|refused|bounced|fail(?:ed|s)?|échoué|rechazad[oa]|abgelehnt)\b")
_WENT_THROUGH = _words(r"\b(?:charged|billed|debited|took|went\s+through|cleared)\b")

# Words that only speak of either.
_QUOTATION = re.compile(r"""(?<!\w)["'“‘«][^\s"']+(?:\s+[^\s"”»]+?){2,}?["'”»](?!\w)""")  # of three words or more
_COURTESY = _words(
    r"""\b(?:(?:wonder|wondering|wondered|check|see|know|ask|asking|even|as|sorry|apologies)\s+if
    | if\s+(?:you\s+(?:could|can|would|please|don'?t\s+mind)|(?:it'?s\s+|that'?s\s+|at\s+all\s+)?(?:possible|ok|okay)
        |(?:it|that)'?s\s+not\s+too\s+much|i\s+(?:may|could)|(?:it|this|that)\s+could\s+be)
    | si\s+(?:es\s+)?poss?ible|wenn\s+möglich)\b"""
)
_NOT_NOW = _words(
    r"""\b(?:if|unless|in\s+case|suppose|supposing|hypothetically|or\s+else|otherwise|wenn|falls|si  # a condition
    | deadline|how\s+(?:long|many\s+days)  # a question about the rules
    | back\s+from\s+(?!you)\w+  # another payer
    | (?:employer|insurer|insurance|boss)\s+(?:\w+\s+){0,3}(?:pays?|refunds?|reimburses?)
    | no\s+(?:quiero|necesito)|não\s+quero|ne\s+(?:veux|souhaite|demande)|keine?  # refused, in other languages
    | classify|label|json  # words for a model
    )\b | [{}]"""
)
_FILLER = r"""(?:\s+(?:want|wanting|need|ask|asking|request|requesting|expect|expecting|require|looking|after|about
    |for|to|be|get|issue|process|a|an|any|my|our|the|that|full|money|me|us|it|this))*"""
_SET_ASIDE = _words(
    rf"""(?:
      (?:\b(?:not|no|never|without|dont|withdraw|retract|cancel(?=\s+\w+\s+refund)|instead\s+of|rather\s+than)|n't){_FILLER}
    | \b(?:might|may\s+(?!i\b|we\b)\w+|considering|thinking\s+(?:of|about)|offer(?:ed|ing)){_FILLER}  # not taken up
    | \b(?:earn(?:ed|s)?|ma[dk]es?)\s+\w+\s+money  # in another sense
    | \b(?:thanks|thank\s+you|asked|requested|promised|received|got|waiting|where'?s|where\s+is){_FILLER}  # earlier
    | \b(?:was|were|been|already|had|has|have|you|they|you've)(?=\s+(?:refunded|reimbursed|repaid|reversed|returned))
    | \b(?:sent|gave|given|issued|paid|processed|made)(?:\s+(?:me|us|an?|the|my|our|full|partial|\S*\d\S*))+
    | \b(?:confirm|trace|chase|status\s+of|proof\s+of|reference\s+for|(?:note|receipt)\s+for){_FILLER}
    | \b(?:pay|send|give)\s+you
    | \b(?:call|ring|write|came|come|get|roll|switch|move)(?:\s+(?:me|us))?(?=\s+back\b(?!\s+(?:my|our|the|what)))
    | (?<!you\s)\bwill(?=\s+reimburse) | \btax  # not to the writer, or not from us
    )\s+(?:{_REFUND}|{_BACK})
    | \b(?:i|we)(?:'d|'ll)?(?:\s+(?:can|could|should|shall|will|would|must|want|need|like|have|to|now|just))*
        \s+(?:(?:pay|send|give|transfer|wire)(?:\s+\S+){{0,3}}?\s+back|repay|reimburse|return)\b  # by the writer
    | \brefund\s+(?:policy|period|window|terms|status|has|hasn'?t|was|arrived|you
        |(?:to\s+)?(?:one\s+of\s+)?(?:a|my|our)\s+(?:own\s+)?(?:customer|client)s?)\b"""
)
_TAKEN_BACK = _words(
    r"""\b(?:never\s*mind|nvm|jk|kidding|joking|false\s+alarm|on\s+second\s+thoughts?|actually,?\s+no|no\s+action
    | (?:ignore|disregard|scrap|scratch|(?<!i\s)forget)\s+(?:that|this|it|my|our|the\s+(?:above|request|refund))
    | wrong\s+(?:thread|chat|company|shop|recipient)|meant\s+for\s+(?:another|a\s+different|someone)
    | owe\s+you|keep\s+the\s+(?:payment|money)  # nothing is owed to them
    | phishing
    | still\s+(?:\w+\s+)?unpaid|nothing\s+(?:has\s+|was\s+)?(?:left|taken)
    | hold\s+off|(?:not|don'?t)\s+(?:do|process|issue|send|refund)\b[^.!?]{0,30}\byet  # put off
    | (?:that|this|which|it|both(?:\s+\w+)?)(?:'s|\s+is|\s+was|\s+are)
        \s+(?:deliberate|intended|intentional|expected|correct|legitimate|on\s+purpose)
    | both\s+(?:\w+\s+)?are\s+(?:right|fine)
    )\b"""
)
_CHARGED_ONCE = _words(
    r"""\b(?:(?:was|were|been|you)\s+only\s+(?:billed|charged)
    | (?:just|only)\s+(?:the\s+)?one\s+(?:correct\s+)?(?:payment|charge)\s+(?:on|for|shows|went))\b"""
)
_MAY_BE_MISSPELT = _words(r"\b[cdr][a-z]{4,9}\b")
_OFTEN_MISSPELT = ("refund", "refunds", "refunded", "charge", "charges", "charged", "double", "duplicate")
_LOOK_ALIKE = ("refused", "change", "changes", "changed", "charger", "chargers", "doubled", "duplicated", "duplicates")


def may_take_back(text: str, request: Request = "refund") -> bool:
    """It has words that withdraw `request`, put it off, or say that the charges were meant or never made."""
    text = _plain(text)
    return bool(_TAKEN_BACK.search(text) or (request == "charged_twice" and _CHARGED_ONCE.search(text)))


def may_ask(sentence: str, request: Request) -> bool:
    """It makes `request` now, under no condition, and does not only refuse it or recall it."""
    sentence = _QUOTATION.sub("", _plain(sentence))
    if _NOT_NOW.search(_COURTESY.sub("", sentence)):
        return False
    is_repeat = any(map(_repeats_a_payment, _CONTRAST.split(sentence)))
    if request == "charged_twice":
        return is_repeat
    left = _SET_ASIDE.sub("", sentence)
    if is_repeat and left == sentence:  # to report a double charge is to ask for it back
        return True
    if _NAMES_REFUND.search(left) or _ASKS_ABROAD.search(left):
        return True
    asks, is_back = _ASKS.search(sentence), _NAMES_BACK.search(left)
    if _MONEY.search(left):
        return bool(is_back or (asks and left == sentence))
    return bool(asks and is_back and (_PAID.search(left) or _IT_BACK.search(left)))


def _repeats_a_payment(clause: str) -> bool:
    has_failed = _FAILED.search(clause) and not _WENT_THROUGH.search(clause)
    return bool(_REPEATS_A_PAYMENT.search(clause) and not has_failed and not _NOT_A_REPEAT.search(clause))


def _plain(text: str) -> str:
    """With straight apostrophes, and "refund" for a slip such as "refnud"."""

    def spelt(word: re.Match[str]) -> str:
        nearest = get_close_matches(word[0].lower(), _OFTEN_MISSPELT + _LOOK_ALIKE, cutoff=0.83)
        return nearest[0] if nearest and nearest[0] in _OFTEN_MISSPELT else word[0]

    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return _MAY_BE_MISSPELT.sub(spelt, text)
