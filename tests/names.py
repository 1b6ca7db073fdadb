"""What a test's code refers to, for sorting tests without running them."""

from types import CodeType


def names_in(code):
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)
