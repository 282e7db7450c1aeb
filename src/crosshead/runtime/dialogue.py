"""Transcripts that are plain text, with each turn after its speaker's name."""

import re
from collections import Counter
from collections.abc import Sequence

SPEAKER = re.compile(r"^[A-Z][^\n:.]{0,60}: ", re.MULTILINE)

_LABELLED_SHARE = 0.7
_TURN = re.compile(r"(?:^|[.?!…] )([A-Z][^:.?!]{0,60}): ")
_LONGEST_TURN = 300  # words, on average
_REPLY = re.compile(r"\b(?:yeah|yep|hmm|huh)\b", re.IGNORECASE)  # "mm-hmm" and "uh-huh" too
_REPLY_SHARE = 0.01  # of the words


def is_dialogue(paragraphs: Sequence[str]) -> bool:
    """Names come back, which the terms of a glossary do not."""
    names = [match[0] for paragraph in paragraphs if (match := SPEAKER.match(paragraph))]
    return len(names) - len(set(names)) >= 2 and len(names) >= _LABELLED_SHARE * len(paragraphs)


def is_conversation(text: str) -> bool:
    """By speakers who take turns or the noises that listeners make, however the lines are laid."""
    words = text.split()
    turns = [count for count in Counter(_TURN.findall(" ".join(words))).values() if count > 1]
    named = len(turns) > 1 and sum(turns) * _LONGEST_TURN > len(words)
    return named or len(_REPLY.findall(text)) > _REPLY_SHARE * len(words)


def without_speaker(turn: str) -> str:
    return turn[match.end() :] if (match := SPEAKER.match(turn)) else turn
