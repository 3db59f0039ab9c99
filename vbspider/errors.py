"""What can go wrong, in terms that a user can act on."""


class VbspiderError(Exception):
    """The base of our errors. The message names the cause and says what to change."""


class PageError(VbspiderError):
    """One page could not be read. It costs that page only; `reason` is a short name for stats."""

    def __init__(self, message: str, reason: str = "error") -> None:
        super().__init__(message, reason)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[0])


class BrowserError(VbspiderError):
    """No browser could be started."""


class ModelError(VbspiderError):
    """A model folder is missing, damaged or from a later release."""


class InputError(VbspiderError):
    """A file or argument is not what it should be."""
