"""Significance groups: two systems share a group unless they were shown to differ."""

import numpy as np
import scipy

from annotation.stats.values import Mask, rows_by


def linked_sets(linked: Mask) -> list[list[int]]:
    """Split systems into sets between which there is no link, even by way of others."""
    labels = scipy.sparse.csgraph.connected_components(linked, directed=False)[1].astype(np.intp)
    return sorted(rows.tolist() for rows in rows_by(labels).values())


def significance_groups(differ: Mask) -> list[list[int]]:
    """For systems in rank order. Groups are grown greedily, since listing all is exponential."""
    count = len(differ)
    covered = differ.copy()
    groups = []
    for a in range(count):
        # A system comes last among its own partners: it stands alone only if it has no other.
        for b in (*range(a + 1, count), a):
            if covered[a, b]:
                continue
            members = {a, b}
            excluded = differ[a] | differ[b]
            for other in (*range(a, count), *range(a)):
                if not excluded[other]:
                    members.add(other)
                    excluded |= differ[other]
            group = sorted(members)
            covered[np.ix_(group, group)] = True
            groups.append(group)
    return sorted(groups)
