"""SubRip and WebVTT subtitles."""

import html
import re
from collections.abc import Iterator

from phraseme.formats.text import NotTextError

# The timing line, with the cue identifier above it. The groups are the start and end times.
TIMING = re.compile(r"(?m)^(?:[^\S\n]*+.++\n)?[ \t]*+([\d:,.]++)[ \t]*+-->[ \t]*+([\d:,.]+).*$")
# Ruby text, tags, inline timestamps and SubStation override codes.
CUE_MARKUP = re.compile(r"<rt>[^<>]*|</?[A-Za-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
# What captions add for the deaf: "[Music]", "(APPLAUSE)", and the speaker in "JOHN: Hello".
SOUND_LABEL = re.compile(r"(?m)\[[^\[\]\n]{1,40}\]|\([A-Z ]{6,40}\)|^[A-Z][A-Z ]{1,30}:(?= )|[♪♫]")
SPEAKER_DASHES = "-–—"
# A rolling caption starts within this many seconds of the end of the cue that it repeats.
MAX_ROLLING_GAP = 0.05
ARTICLES_AND_CONJUNCTIONS = ("the", "and", "les", "des")


def extract_subtitle_text(text: str, name: str, keep_code: bool) -> str:
    """Return the cues. A sentence continues across cues, unless a cue seems to start a new one."""
    _, *fields = TIMING.split("\n".join(text.splitlines()))
    if not fields:
        raise NotTextError(f"{name} has no subtitles: no line gives a start and an end time.")
    pieces = [""]
    for lines in _iter_new_lines(fields):
        if cue := re.sub(rf"\n(?![{SPEAKER_DASHES}])", " ", "\n".join(lines)):
            pieces += ["\n" if _is_sentence_start(cue, pieces[-1]) else " ", cue]
    return "".join(pieces).strip()


def _iter_new_lines(fields: list[str]) -> Iterator[list[str]]:
    """Yield each cue's lines, without those that a rolling caption repeats from the last cue.

    `fields` holds the start time, the end time and the payload of each cue in turn.
    """
    previous_lines: list[str] = []
    previous_end = 0.0
    for start, end, payload in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        content = html.unescape(CUE_MARKUP.sub("", payload.split("\n\n")[0]))
        content = SOUND_LABEL.sub("", content)
        lines = [" ".join(line.split()) for line in content.split("\n") if line.strip()]
        is_contiguous = abs(_parse_seconds(start) - previous_end) <= MAX_ROLLING_GAP
        yield _remove_overlap(previous_lines, lines) if is_contiguous else lines
        previous_lines, previous_end = lines, _parse_seconds(end)


def _remove_overlap(previous_lines: list[str], lines: list[str]) -> list[str]:
    """Drop the final `previous_lines` from the start of `lines`. The last one may have grown."""
    text = "\n".join(lines) + "\n"
    for index in range(max(len(previous_lines) - len(lines), 0), len(previous_lines)):
        overlap = "\n".join(previous_lines[index:])
        if text.startswith((overlap + "\n", overlap + " ")):
            return text[len(overlap) :].strip().splitlines()
    return lines


def _parse_seconds(timestamp: str) -> float:
    """Parse `[hours:]minutes:seconds.milliseconds`."""
    numbers = re.findall(r"\d{1,9}", timestamp)
    units = (0.001, 1, 60, 3600)
    return sum(int(number) * unit for number, unit in zip(reversed(numbers), units, strict=False))


def _is_sentence_start(cue: str, previous_cue: str) -> bool:
    last_word = previous_cue.rpartition(" ")[2]
    if last_word.endswith(",") or last_word in ARTICLES_AND_CONJUNCTIONS:
        return False
    follows_content_word = last_word.islower() and len(last_word) > 2
    return cue[0] in SPEAKER_DASHES or (cue[0].isupper() and follows_content_word)
