"""The errors that users are shown without a traceback."""


class InputError(Exception):
    """Something that the user gave is wrong. The message names the cause; commands exit with 2."""


class StorageError(InputError):
    """A remote store refused or did not answer, which says nothing about what lies in it."""


class StepError(Exception):
    """A pipeline step broke for another reason. The message names its log; commands exit with 1."""
