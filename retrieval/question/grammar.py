"""English words that carry a question's form, and not its subject."""

import re

FUNCTION_WORDS = frozenset(
    """a about according also am among an and any are as at be been being between both but by can could did do does
    doing done during each for from had has have he her here him his how i if in into is it its many me much my of on
    or our out please s she should so some such than that the their them then there these they this those to us very
    was we were what what's when where which while who whom whose why will with within would you your""".split()  # noqa: SIM905
)
# Words that tell how to answer. They are dropped only from sentences that are not the question itself.
INSTRUCTION_WORDS = frozenset(
    """abilities access account answer answers approach ask asked assume base based basing best calculate clearly
    considering data define defined details explain following give information judgment judgments need only outlined
    plainly primarily provide provided question referencing relying reply respond response shown solution state taking
    tell use using utilize""".split()  # noqa: SIM905
)
QUESTION_WORD = r"(?:what|which|who|whom|whose|when|where|why|how|is|are|was|were|does|do|did|has|have|can)\b"
# A sentence about the reply's form, the answerer's role, or what to say if there is no answer.
ABOUT_THE_REPLY = re.compile(
    r"(?:please )?(?:(?:answer|reply|respond|round|format|return|express|keep|be) (?!the (?:following|question))"
    r"|(?:assume|imagine|pretend|suppose) (?:that )?you|act as|thanks?\b|hi\b|hello\b)"
    r"|if\b.*\b(?:state|say|explain|answer|tell)\b"
    r"|.*\b(?:answer|response|reply) (?:should|must|in|with|as)\b",
    re.IGNORECASE,
)
