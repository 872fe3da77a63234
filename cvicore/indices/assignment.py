"""The heaviest one-to-one matching of classes to clusters, without making a large table dense."""

import math

import numpy as np

from cvicore.contingency import Table
from cvicore.errors import TooLargeError
from cvicore.labels import Array

QUICK_STEPS, QUICK_DENSE_STEPS = 20_000_000, 10**10
"""What the general solvers may take, a few seconds at most, unless the user has named the index."""

_MOST_ROUNDS, _FEW_ROUNDS = 40, 2
_ROUNDS_PAST_CELLS = 3_000
_STEPS_IN_PYTHON = 50_000  # So few take a hundredth as long as importing scipy's solver.
_SMALL_GRID = 1 << 16
_SPARSEST_GRID = 20  # Past this many places for each cell, the sparse solver is the quicker.
_NODES_IN_BATCH = 200


def matched_weight(table: Table, weights: Array) -> Array:
    """The total weight of the best matching, for one table or each of a stack."""
    if math.prod((*weights.shape[:-1], *table.shape, min(table.shape))) <= _STEPS_IN_PYTHON:
        grids = np.zeros((*weights.shape[:-1], *table.shape))
        grids[..., table.rows, table.columns] = weights
        totals = [*map(_weight_in_python, grids.reshape(-1, *table.shape))]
        return np.array(totals, weights.dtype).reshape(weights.shape[:-1])[()]
    if table.counts.ndim == 1:
        return _weight_of_one(table, weights)
    from scipy.optimize import linear_sum_assignment

    grids = weights.reshape(-1, *table.shape)
    rows, columns = np.array([linear_sum_assignment(grid) for grid in -grids]).transpose(1, 0, 2)
    return grids[np.arange(len(grids))[:, None], rows, columns].sum(axis=-1).reshape(weights.shape[:-1])


def _weight_of_one(table: Table, weights: Array) -> Array:
    if min(table.shape) == 1:
        return weights.max()
    shared = table.derived(_shared_cells)
    if not len(shared):
        return weights.sum()
    sides, contested = (table.rows[shared], table.columns[shared]), weights[shared]
    # If every class can have its heaviest cell, or every cluster can, no matching is heavier.
    for side in np.argsort(table.shape, kind="stable"):
        own, other = sides[side], sides[1 - side]
        heaviest = np.zeros(table.shape[side], weights.dtype)
        np.maximum.at(heaviest, own, contested)
        leaders = np.flatnonzero(contested == heaviest[own])[::-1]
        favourite = np.full(len(heaviest), -1, np.int32)
        favourite[own[leaders]] = other[leaders]
        wanted, is_taken = favourite[favourite >= 0], np.zeros(table.shape[1 - side], bool)
        is_taken[wanted] = True
        if np.count_nonzero(is_taken) == len(wanted):
            return weights.sum() - contested.sum() + heaviest.sum()
    return weights[best_matching(table, weights)].sum()


def _shared_cells(table: Table) -> Array:
    """Those that are not alone in their row and column."""
    classes, clusters = table.margins
    return np.flatnonzero((classes > table.with_copies(table.counts)) | (clusters > table.counts))


def _weight_in_python(grid: Array) -> float:
    """Each row in turn takes the cheapest path to a free column."""
    gains = (grid if len(grid) <= grid.shape[1] else grid.T).tolist()
    prices, owners = [0.0] * len(gains[0]), dict[int, int]()
    for start, own in enumerate(gains):
        costs = {column: price - gain for column, (price, gain) in enumerate(zip(prices, own, strict=True))}
        reached, sources = dict[int, float](), dict[int, int]()
        while (end := min(costs, key=costs.__getitem__)) in owners:
            reached[end], moved = costs.pop(end), gains[owners[end]]
            so_far = reached[end] + moved[end] - prices[end]
            for column, known in costs.items():
                if (cost := so_far + prices[column] - moved[column]) < known:
                    costs[column], sources[column] = cost, end
        for column, cost in reached.items():
            prices[column] += costs[end] - cost
        while end in sources:
            owners[end], end = owners[sources[end]], sources[end]
        owners[end] = start
    return math.fsum(gains[row][column] for column, row in owners.items())


def best_matching(table: Table, weights: Array) -> Array:
    """The positions, among the table's cells, of the matched ones."""
    cells = np.flatnonzero(weights)
    rows, columns, weights = table.rows, table.columns, weights.astype(float)
    if table.shape[0] * table.shape[1] <= _SMALL_GRID:
        return cells[_solve(rows[cells], columns[cells], weights[cells], thorough=True)]
    is_apart = (np.bincount(rows)[rows] + np.bincount(columns)[columns] == 2)[cells]
    matched, cells = [cells[is_apart]], cells[~is_apart]
    while len(cells):
        clear = cells[_clear_partners(rows[cells], columns[cells], weights[cells], table.shape)]
        matched.append(clear)
        row_free, column_free = np.ones(table.shape[0], bool), np.ones(table.shape[1], bool)
        row_free[rows[clear]] = column_free[columns[clear]] = False
        before, cells = len(cells), cells[row_free[rows[cells]] & column_free[columns[cells]]]
        if len(cells) > 0.95 * before:
            break
    for batch in _connected_batches(rows[cells], columns[cells], table.shape):
        part = cells[batch]
        matched.append(part[_solve(rows[part], columns[part], weights[part], table.thorough)])
    return np.concatenate(matched)


def _clear_partners(rows: Array, columns: Array, weights: Array, shape: tuple[int, int]) -> Array:
    """Cells that outweigh their best rival in the row and in the column together.

    Swapping such a cell into any matching loses nothing, so a best matching holds them all.
    """
    row_leader, row_rival = _leader_and_rival(rows, weights, shape[0])
    column_leader, column_rival = _leader_and_rival(columns, weights, shape[1])
    return np.flatnonzero(row_leader & column_leader & (weights >= row_rival[rows] + column_rival[columns]))


def _leader_and_rival(groups: Array, weights: Array, size: int) -> tuple[Array, Array]:
    """Whether each cell is its group's one heaviest, and each group's next weight."""
    heaviest, rival = np.zeros(size), np.zeros(size)
    np.maximum.at(heaviest, groups, weights)
    tied = np.flatnonzero(weights == heaviest[groups])
    chosen = np.full(size, -1)
    np.maximum.at(chosen, groups[tied], tied)
    leader = np.zeros(len(weights), bool)
    leader[chosen[chosen >= 0]] = True
    np.maximum.at(rival, groups, np.where(leader, 0.0, weights))
    return leader, rival


def _connected_batches(rows: Array, columns: Array, shape: tuple[int, int]) -> list[Array]:
    """Split cells into groups that share no row or column. Small parts go together, to save calls."""
    if not len(rows):
        return []
    from scipy.sparse import csgraph, csr_array

    nodes = sum(shape)
    graph = csr_array((np.ones(len(rows), np.int8), (rows, columns + shape[0])), shape=(nodes, nodes))
    _, part_of_node = csgraph.connected_components(graph, directed=False)
    sizes = np.bincount(part_of_node)
    batch = (np.cumsum(np.where(sizes > 1, sizes, 0)) // _NODES_IN_BATCH)[part_of_node[rows]]
    order = np.argsort(batch, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(batch[order])) + 1)


def _solve(rows: Array, columns: Array, weights: Array, thorough: bool) -> Array:
    import pandas as pd

    rows, columns = pd.factorize(rows)[0], pd.factorize(columns)[0]
    if rows.max() > columns.max():
        rows, columns = columns, rows
    height, width = int(rows.max()) + 1, int(columns.max()) + 1
    is_dense = height * width <= max(_SMALL_GRID, _SPARSEST_GRID * len(weights))
    if is_dense and (thorough or height * height * width <= QUICK_DENSE_STEPS):
        from scipy.optimize import linear_sum_assignment

        grid = np.zeros((height, width))
        grid[rows, columns] = -weights
        return np.flatnonzero(linear_sum_assignment(grid)[1][rows] == columns)
    from scipy.sparse import csgraph, csr_array

    # Each row gets a spare column, so that it may stay unmatched. Before scipy 1.15, positions must have 32 bits.
    spare = np.arange(height)
    where = np.array([np.append(rows, spare), np.append(columns, width + spare)], np.int32)
    # Whole numbers, because rounding can keep a solver from ending.
    gains = np.append(np.rint(weights * 2.0 ** np.floor(np.log2(2**44 / weights.max()))), np.zeros(height))
    partner, rounds = np.full(height, -1), _FEW_ROUNDS
    if not (weights % 1).any():
        rounds = height if thorough else _MOST_ROUNDS
    if len(weights) > _ROUNDS_PAST_CELLS:
        partner = _in_rounds(where, gains, (height, width + height), rounds)
    left = int((partner < 0).sum())
    if left:
        if not thorough and left * len(weights) + height * width // 8 > QUICK_STEPS:
            raise TooLargeError(
                f"{height + width:,} classes and clusters overlap in one web, and matching those is slow. It is "
                "done for the score of an index that you ask for by name"
            )
        partner = csgraph.min_weight_full_bipartite_matching(csr_array((2**45 - gains, tuple(where))))[1]
    return np.flatnonzero(partner[rows] == columns)


def _in_rounds(where: Array, gains: Array, shape: tuple[int, int], most: int) -> Array:
    """Each row's column in a best matching, unless some still have −1 after the `most` rounds.

    It is the Hungarian method with all the paths of one cost at once, so few different weights take few rounds.
    """
    from scipy.sparse import csgraph, csr_array

    (rows, columns), (height, width) = where, shape
    prices, partner = np.zeros(width), np.full(height, -1)
    for done in range(1, most + 1):
        net, best = gains - prices[columns], np.zeros(height)
        np.maximum.at(best, rows, net)
        slack = best[rows] - net
        tight = csr_array(
            (np.ones(np.count_nonzero(slack == 0), bool), tuple(where[:, slack == 0])), shape=shape
        )
        partner = _augmented(partner, csgraph.maximum_bipartite_matching(tight, perm_type="column"), width)
        if partner.min() >= 0 or done == most:
            break
        # A column's price rises by what it costs to move its row along to a free column.
        order = np.flatnonzero(partner[rows] >= 0)
        order = order[columns[order].argsort(kind="stable")]
        starts = columns[order].searchsorted(np.arange(width + 1)).astype(np.int32)
        moves = csr_array((slack[order], partner[rows[order]].astype(np.int32), starts), shape=(width, width))
        is_free = np.bincount(partner + 1, minlength=width + 1)[1:] == 0
        prices += csgraph.dijkstra(moves, indices=np.flatnonzero(is_free), min_only=True).clip(max=2**45)
    return partner


def _augmented(partner: Array, larger: Array, width: int) -> Array:
    """The first matching, with those paths of the second that add to it. A column with a price must stay matched."""
    from scipy.sparse import csgraph, csr_array

    height = len(partner)
    gained, lost = (np.flatnonzero((larger != partner) & (each >= 0)) for each in (larger, partner))
    ends = np.append(gained, lost), height + np.append(larger[gained], partner[lost])
    links = csr_array((np.ones(len(ends[0]), bool), ends), shape=(height + width, height + width))
    count, path = csgraph.connected_components(links, directed=False)
    adds = np.bincount(path[gained], minlength=count) > np.bincount(path[lost], minlength=count)
    return np.where(adds[path[:height]], larger, partner)
