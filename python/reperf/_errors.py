"""An exception for each code of reperf.h."""


class Error(Exception):
    """Its message names the file, the cause and the remedy."""


class UsageError(Error, ValueError):
    """The request is at fault, not an input."""


class NotFoundError(Error, FileNotFoundError):
    """A file or a program is not there."""


class FormatError(Error):
    """An input is damaged, or of a kind that is not read."""


class NoDataError(Error):
    """An input is sound, but does not hold what was asked for."""


class LimitError(Error):
    """An input is past a stated limit."""


class ResourceError(Error, OSError):
    """Memory, descriptors, processes or disk space ran out."""


class AccessError(Error, OSError):
    """The system refused for another reason, such as permissions."""


class ToolError(Error):
    """An objdump or addr2line failed."""


class Note(UserWarning):
    """What the program says on stderr while it goes on, such as which binaries are missing."""


THRESHOLD = 10
BY_CODE: dict[int, type[Error]] = {1: UsageError, 2: NotFoundError, 3: FormatError, 4: NoDataError, 5: LimitError,
                                   6: ResourceError, 7: ResourceError, 8: AccessError, 9: ToolError}
