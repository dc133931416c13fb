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
    file: str = ""
    hint: str = ""  # how to answer on the command line, where the option's name is not enough

    def __str__(self) -> str:
        return f"{self.file}: {self.text}" if self.file else self.text


class AmbiguousInput(InputError):
    """The window asks the question; the message names the command line's option."""

    def __init__(self, question: Question) -> None:
        hint = f" ({question.hint})" if question.hint else ""
        super().__init__(f"{question} Say which with --{question.setting.replace('_', '-')}{hint}.")
        self.question = question


class InvalidSettings(InputError):
    """`reason` is the first fault without the setting's name, for a panel that has its own."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


class Cancelled(Exception):
    """The user discarded the job."""
