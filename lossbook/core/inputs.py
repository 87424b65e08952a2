"""Turn what a caller passes into arrays of numbers, or say what is wrong with it."""

from typing import Any

import numpy as np

from lossbook.core.arrays import BITS, Array, everywhere, greatest, has_nan, least
from lossbook.core.domains import REAL, SCORE, Domain

# How far from 1 rounding may take a distribution's sum, by the bytes in each of its numbers.
SUM_TOLERANCE = {2: 4e-3, 4: 1e-4}
DOUBLE_SUM_TOLERANCE = 1e-6


def as_array(name: str, data: Any) -> Array:
    """A non-empty array of real numbers. An array that already is one is not copied."""
    array = data if type(data) is np.ndarray else _convert(name, data)
    if array.size == 0:
        raise ValueError(f"{name} is empty, with shape {array.shape}. Pass at least one case.")
    return array if array.dtype.kind in "fiub" else _from_objects(name, array)


def _convert(name: str, data: Any) -> Array:
    if _is_masked(data):
        raise ValueError(
            f"{name} has masked entries. Fill them in, and give those cases a sample_weight of 0."
        )
    try:
        return np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} is ragged. Give all its rows the same length.") from error


def _is_masked(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return not {float, int, bool}.issuperset(map(type, data)) and any(map(_is_masked, data))
    return isinstance(data, np.ndarray) and np.ma.is_masked(data)


def _from_objects(name: str, array: Array) -> Array:
    """Floats from an array of objects, such as fractions or pandas' nullable numbers."""

    def number(entry: Any) -> float:
        if isinstance(entry, str | bytes):
            raise TypeError(f"{name} holds text, such as '{entry!s}'. Encode it as numbers.")
        if isinstance(entry, complex | np.complexfloating):
            raise TypeError(f"{name} holds complex numbers, such as {entry}. Pass real ones.")
        try:
            return float(entry)
        except (TypeError, OverflowError) as error:
            raise TypeError(
                f"{name} holds {entry!r:.40}, which is missing (like NaN) or is not a float. "
                "Pass real numbers."
            ) from error

    if array.dtype.kind in "mM":
        raise TypeError(f"{name} holds times, of type {array.dtype}. Convert them to numbers.")
    return np.fromiter(map(number, array.flat), float, array.size).reshape(array.shape)


def mismatch(name: str, array: Array, other: str, shape: tuple[int, ...], advice: str) -> Exception:
    """The error for two inputs whose shapes do not fit together."""
    return ValueError(f"{name} has shape {array.shape}, but {other} has shape {shape}. {advice}")


def refusal(name: str, found: Any, wanted: object, advice: str = "") -> Exception:
    """The error for an entry that is out of range."""
    if found != found:
        return ValueError(f"{name} contains NaN. Remove those cases, or fill them in.")
    return ValueError(f"{name} must be {wanted}, but it contains {found}. {advice}".strip())


def checked(name: str, array: Array, domain: Domain, dtype: Any, advice: str = "") -> Array:
    """The array as floats of the given type, once every entry is known to be in the domain."""
    floats = array.astype(dtype, copy=False)
    if domain is SCORE:
        valid = not has_nan(floats)
    elif domain is REAL:
        valid = everywhere(np.isfinite(floats))
    elif domain.values is None:
        valid = _in_interval(floats, domain)
    else:
        valid = everywhere(domain.holds(floats))
    if not valid:
        raise refusal(name, array[~domain.holds(floats)][0], domain, advice)
    return floats


def _in_interval(floats: Array, domain: Domain) -> bool:
    if domain.low == 0 and not domain.low_open and floats.flags.c_contiguous:
        # Read as unsigned integers, positive floats keep their order, and negative ones and NaN
        # come after them all. So one search usually does the work of two.
        bits = BITS.get(floats.dtype)
        if bits and (last := floats.item(floats.view(bits).argmax())) > 0:
            return domain.spans(0.0, last)
    return domain.spans(least(floats), greatest(floats))


def check_sums(name: str, sums: Array, given_as: np.dtype, advice: str) -> None:
    """Refuse rows of probabilities whose sums are further from 1 than rounding explains."""
    tolerance = SUM_TOLERANCE.get(given_as.itemsize, DOUBLE_SUM_TOLERANCE)
    for total in least(sums), greatest(sums):
        if abs(total - 1) > tolerance:
            raise ValueError(
                f"{name} must sum to 1 along its last axis, but a row sums to {total:.8g}. {advice}"
            )


def signs(labels: Array, dtype: Any, negatives: set[float]) -> Array:
    """Labels coded 0/1 or -1/+1, as -1 and +1.

    `negatives` gathers the codes of the negative class over all the blocks of one call, so that a
    mixture of the two codings is refused wherever it lies.
    """
    floats = labels.astype(dtype, copy=False)
    low = least(floats)
    if low != 1:
        negatives.add(low)
    known = np.abs(floats) == 1.0 if low == -1 else (floats == 0.0) | (floats == 1.0)
    if not everywhere(known) or len(negatives) > 1:
        strays = labels[np.isnan(floats) if low != low else ~known]
        found = strays[0] if strays.size else "both -1 and 0"
        advice = "Use one coding throughout, with 1 for the positive class."
        raise refusal("y_true", found, "all 0 or 1, or all -1 or +1", advice)
    return floats if low == -1 else 2.0 * floats - 1.0
