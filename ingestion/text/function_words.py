"""English words that carry a sentence's form, and not its subject."""

FUNCTION_WORDS = frozenset(
    """a about according also am among an and any are as at be been being between both but by can could did do does
    doing done during each for from had has have he her here him his how i if in into is it its many me much my of on
    or our out please s she should so some such than that the their them then there these they this those to us very
    was we were what what's when where which while who whom whose why will with within would you your""".split()  # noqa: SIM905
)
