"""The problems solved by brute force, straight from their statements."""

import random
from fractions import Fraction
from itertools import combinations


def shuffled(count, seed=0):
    return random.Random(seed).sample(range(1, count + 1), count)


def sorted_origins(heights):
    return sorted(range(1, len(heights) + 1), key=lambda at: (Fraction(heights[at - 1]), at))


def replayed(origins, moves):
    belt = list(origins)
    for a, b in moves:
        assert 1 <= a <= b <= len(belt)
        belt[a - 1 : b] = belt[a - 1 : b][::-1]
    return belt


def robotic_sort(heights):
    belt = list(range(1, len(heights) + 1))
    positions = []
    for done, origin in enumerate(sorted_origins(heights)):
        positions.append(belt.index(origin) + 1)
        belt[done : positions[-1]] = belt[done : positions[-1]][::-1]
    return positions


def selection_in_hops(heights, reach):
    belt, moves = list(range(1, len(heights) + 1)), []
    for place, origin in enumerate(sorted_origins(heights), 1):
        b = belt.index(origin, place - 1) + 1
        while b > place:
            a = max(place, b - reach + 1)
            belt[a - 1 : b] = belt[a - 1 : b][::-1]
            moves.append((a, b))
            b = a
    return moves


def inversion_table(ranks):
    return [sum(other > rank for other in ranks[: ranks.index(rank)]) for rank in sorted(ranks)]


def fewest_reversals(count, reach=None):
    """Every order of 1..count, with its distance from sorted, by breadth-first search."""
    queue = [bytes(range(1, count + 1))]
    distance = {queue[0]: 0}
    moves = [(a, b) for a, b in combinations(range(count), 2) if b - a < (reach or count)]
    for order in queue:
        for a, b in moves:
            turned = order[:a] + order[a : b + 1][::-1] + order[b + 1 :]
            if turned not in distance:
                distance[turned] = distance[order] + 1
                queue.append(turned)
    return distance
