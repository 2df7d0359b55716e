"""Stop a run whose data is not valid. Apart from validation, as a failed task keeps no report."""

from masktween.errors import InputError


def halt_if_invalid(problems: str, report: str) -> None:
    if problems:
        raise InputError(f"the data is not valid:\n{problems}\nThe report is {report}")
