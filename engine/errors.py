"""The failures that users are meant to see."""

from dataclasses import dataclass


class InputError(Exception):
    """Input was refused. The message is plain, and names the file and the cause."""


@dataclass(frozen=True)
class Question:
    """Something about a file's layout that only its owner knows."""

    text: str
    setting: str  # the field of ReadingSettings that answers it
    choices: tuple[str, ...] = ()  # empty when the answer is typed
    preview: tuple[tuple[str, ...], ...] = ()


class AmbiguousInput(InputError):
    """The window asks the question; the message names the command line's option."""

    def __init__(self, question: Question) -> None:
        super().__init__(f"{question.text} Say which with --{question.setting.replace('_', '-')}.")
        self.question = question


class Cancelled(Exception):
    """The user discarded the job."""
