"""Failures that the user can act on. The command line prints them without a traceback and exits 2."""


class HygieneError(Exception):
    """The job cannot be done. The message names the file and the cause."""


class Unreadable(HygieneError):
    """One page cannot be read. It becomes a finding and the run goes on."""


class Refused(HygieneError):
    """One change no longer fits the files on disk, or breaks a promise."""


class ServiceDown(HygieneError):
    """A web service did not answer after retries."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def cause(error: OSError) -> str:
    """The operating system's words, without the number and path that `str` adds."""
    return (error.strerror or str(error)).lower()
