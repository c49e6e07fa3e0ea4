"""The loops that convert the members of one array, map or struct. See ``steps``."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from udfbridge._values.misfit import Convert, Unfit, show
from udfbridge._values.steps import FEW_ELEMENTS, Member, define, step_of

_ARRAY = """
def loop(items):
    if len(items) > {few} and (done := at_once(items)) is not None:
        return done
    done = []
    try:
        for item in items:
            {step}
            done.append(item)
    except Unfit as unfit:
        unfit.about(item, dtype).inside("[%d]" % len(done))
        raise
    return done
"""


def array_loop(element: Member, at_once: Callable[[Sequence[Any]], list[Any] | None]) -> Convert:
    """From a sequence to a list. ``at_once`` gets the first try at a long one."""
    step = step_of(element, "item")
    source = _ARRAY.format(few=FEW_ELEMENTS, step=step.at(3))
    return define(source, dtype=element.dtype, at_once=at_once, **step.names)


_MAP = """
def loop(pairs):
    done = {{}}
    for given, value in pairs.items() if type(pairs) is dict else pairs:
        key = given
        try:
            {key}
        except Unfit as unfit:
            unfit.about(key, key_type).inside("[%s]" % show(given))
            raise
        try:
            {value}
        except Unfit as unfit:
            unfit.about(value, value_type).inside("[%s]" % show(given))
            raise
        if key is not given or key is None or key != key or key in done:
            check_key(given, key, done)
        done[key] = value
    return done
"""


def map_loop(keys: Member, values: Member) -> Convert:
    """From a dict, or from pairs of a key and a value, to a dict."""
    key, value = step_of(keys, "key"), step_of(values, "value")
    return define(
        _MAP.format(key=key.at(3), value=value.at(3)),
        key_type=keys.dtype,
        value_type=values.dtype,
        check_key=_check_key,
        show=show,
        **key.names,
        **value.names,
    )


def _check_key(key: Any, raw_key: Any, earlier: dict[Any, Any]) -> None:
    if raw_key is None:
        raise Unfit(f"its key {show(key)} is NULL, which no map key may be. Leave that entry out.")
    try:
        is_nan = raw_key != raw_key  # To SQL all NaNs are one key.
        is_repeated = any(other != other for other in earlier) if is_nan else raw_key in earlier
    except TypeError:
        raise Unfit(
            "a map whose keys hold arrays or maps cannot cross. Declare an array of structs."
        ) from None
    if is_repeated:
        raise Unfit(
            f"its key {show(key)} equals an earlier one in the declared key type."
            " Merge those entries, or declare a key type that keeps them apart."
        )


_STRUCT = """
def loop(values):
    if len(values) != {count}:
        raise Unfit(
            "it has %d values for {count} fields. Return one value for each field, or a dict."
            % len(values)
        )
    ({variables}) = values
    {fields}
    return ({variables})
"""

_FIELD = """
    try:
        {step}
    except Unfit as unfit:
        unfit.about(field{at}, dtypes[{at}]).inside("." + names[{at}])
        raise
"""


def struct_loop(names: Sequence[str], fields: Sequence[Member]) -> Convert:
    """From a sequence with a value for each field to a tuple."""
    steps = [step_of(field, f"field{at}") for at, field in enumerate(fields)]
    source = _STRUCT.format(
        count=len(fields),
        variables="".join(f"field{at}, " for at in range(len(fields))),
        fields="".join(_FIELD.format(at=at, step=step.at(2)) for at, step in enumerate(steps)),
    )
    scope = {name: value for step in steps for name, value in step.names.items()}
    return define(source, names=names, dtypes=[field.dtype for field in fields], **scope)
