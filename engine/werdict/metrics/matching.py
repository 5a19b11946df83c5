"""Match the speakers of two sides one to one."""

import numpy as np

from werdict.model.ragged import Indexes, Integers


def best_columns(costs: Integers) -> Indexes:
    """Return each row's column in the cheapest matching of a square table."""
    # Usually each speaker has a favourite of their own, which spares loading SciPy.
    for axis in (1, 0):
        favourites: Indexes = costs.argmin(axis=axis) if len(costs) else np.zeros(0, np.intp)
        if len(set(favourites.tolist())) == len(costs):
            return favourites if axis else np.argsort(favourites)
    from scipy.optimize import linear_sum_assignment

    columns: Indexes = linear_sum_assignment(costs)[1]
    return columns


def can_be_bettered(costs: Integers, columns: Indexes) -> bool:
    """Whether any ring of speakers would gain by each taking the next one's match."""
    if sorted(columns.tolist()) != list(range(len(costs))):
        return True
    changes = costs[:, columns] - costs[np.arange(len(costs)), columns][:, None]
    for middle in range(len(costs)):
        changes = np.minimum(changes, changes[:, middle, None] + changes[middle])
        if changes.diagonal().min() < 0:
            return True
    return False


def best_partners(gains: Integers, recording: str, verify: bool) -> Indexes:
    """Return each row's column in the matching that gains most, or -1 for a row that is left over."""
    costs = np.zeros((max(gains.shape),) * 2, np.int64)
    costs[: gains.shape[0], : gains.shape[1]] = -gains
    columns = best_columns(costs)
    if verify and can_be_bettered(costs, columns):
        from werdict.alignment.verification import failed_check

        raise failed_check(f"The speakers' matching in {recording!r}")
    return np.where(columns < gains.shape[1], columns, -1)[: len(gains)]
