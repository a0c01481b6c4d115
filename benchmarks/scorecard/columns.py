"""Columns of the shapes that real tables have, each made from a standard normal variable."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import special, stats

WORDS = ["alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine", "rowan", "yew"]

Shape = Callable[[np.ndarray, Generator], np.ndarray]


def normal(z: np.ndarray, rng: Generator) -> np.ndarray:
    return ((z + rng.choice([0, 0, 4, 8])) * rng.choice([1, 1, 10, 250])).round(rng.integers(2, 6))


def skewed(z: np.ndarray, rng: Generator) -> np.ndarray:
    return (np.exp(rng.uniform(0.4, 1.2) * z) * rng.choice([5, 100, 30_000])).round(2)


def waiting_time(z: np.ndarray, rng: Generator) -> np.ndarray:
    return stats.gamma.ppf(special.ndtr(z), rng.choice([1, 2, 4]), scale=12).round(rng.integers(1, 4))


def heavy_tailed(z: np.ndarray, rng: Generator) -> np.ndarray:
    return stats.t.ppf(special.ndtr(z), rng.choice([2.5, 3, 5])).round(4)


def uniform(z: np.ndarray, rng: Generator) -> np.ndarray:
    return (special.ndtr(z) * rng.choice([1, 100])).round(3)


def rounded(z: np.ndarray, rng: Generator) -> np.ndarray:
    return np.clip(45 + 13 * z, 18, 90).round() * rng.choice([1, 1, 50])


def counted(z: np.ndarray, rng: Generator) -> np.ndarray:
    return rng.poisson(rng.choice([0.5, 2, 6, 20]) * np.exp(0.45 * z))


def zero_inflated(z: np.ndarray, rng: Generator) -> np.ndarray:
    """An amount that many rows truly do not have, such as last month's spending."""
    has_none = z + rng.normal(size=len(z)) < np.sqrt(2) * special.ndtri(rng.uniform(0.1, 0.8))
    amount = skewed(z, rng) if rng.random() < 0.6 else waiting_time(z, rng)
    return np.where(has_none, 0, amount)


def flag(z: np.ndarray, rng: Generator) -> np.ndarray:
    return (z > rng.uniform(-0.5, 1.3)).astype(int)


def likert(z: np.ndarray, rng: Generator, points: int = 5) -> np.ndarray:
    return np.digitize(z + rng.normal(0, 0.3), np.linspace(-1.4, 1.4, points + 1)[1:-1] * 1.3) + 1


def few_levels(z: np.ndarray, rng: Generator) -> np.ndarray:
    count = rng.integers(2, 9)
    edges = np.cumsum(rng.dirichlet(np.full(count, 4)))[:-1]
    return rng.permutation(WORDS)[np.digitize(special.ndtr(z), edges)]


def many_levels(z: np.ndarray, rng: Generator) -> np.ndarray:
    """A few common levels and a tail of rare ones, such as towns."""
    count = rng.choice([15, 40, 120])
    shares = np.arange(1, count + 1) ** -rng.uniform(0, 1.2)
    edges = np.cumsum(rng.permutation(shares / shares.sum()))[:-1]
    return np.array([f"{WORDS[i % 12]} town {i // 12}" for i in range(count)])[np.digitize(special.ndtr(z), edges)]


MEASUREMENTS: list[Shape] = [normal, normal, normal, skewed, skewed, waiting_time, heavy_tailed, uniform]
CATEGORIES: list[Shape] = [few_levels, few_levels, few_levels, many_levels]
OTHERS: list[Shape] = [rounded, counted, counted, zero_inflated, zero_inflated, flag, likert]
