"""A measured figure, beside its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """`met` is None where there is no target, or no measurement."""

    what: str
    value: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        outcome = {True: "met", False: "MISSED", None: ""}[self.met]
        return f"{self.what:<68} {self.value:>14}  {self.target:<16} {outcome}".rstrip()


def at_least(what: str, value: float, target: float, unit: str = "x") -> Figure:
    return Figure(what, shown(value, unit), f"at least {target:g}{unit}", value >= target)


def at_most(what: str, value: float, target: float, unit: str = "x") -> Figure:
    return Figure(what, shown(value, unit), f"at most {target:.3g}{unit}", value <= target)


def shown(value: float, unit: str = "x") -> str:
    return f"{round(value, 2):g}{unit}"
