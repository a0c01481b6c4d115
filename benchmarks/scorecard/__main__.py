"""Plant faults in generated or real tables, audit them beside clean ones, and print how the checks did."""

import argparse
import sys
from functools import partial
from pathlib import Path

from benchmarks.scorecard.cases import list_cases
from benchmarks.scorecard.judge import judge
from benchmarks.scorecard.portfolios import ROWS, Portfolio, list_portfolios, portfolio_summary
from benchmarks.scorecard.summary import mistakes, summary
from benchmarks.scorecard.timing import timing
from reportgen.workers import Inline, local_pool


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scorecard", description=__doc__)
    parser.add_argument("--seed", type=int, default=2000, help="thresholds were set on seeds 1, 2 and 1000")
    parser.add_argument("--clean", type=int, default=200, help="the number of clean tables")
    parser.add_argument("--each", type=int, default=4, help="the number of tables for each kind of fault")
    parser.add_argument("--only", nargs="+", default=[], metavar="KIND", help="kinds of fault, or finding codes")
    parser.add_argument("--tables", type=Path, metavar="LIST.tsv", help="plant the faults in these real tables instead")
    parser.add_argument("--portfolios", type=int, default=40, help="the number for each scoring and outcome rate")
    parser.add_argument("--loans", type=int, default=ROWS, help="the rows of a portfolio")
    parser.add_argument("--timed", type=int, default=5, help="the number of whole audits to time")
    parser.add_argument("--calls", type=int, help="fewer tuning calls than the default, for a quick run")
    parser.add_argument("--jobs", type=int, default=1, help="the number of processes")
    options = parser.parse_args()
    if options.tables:
        options.portfolios = options.timed = 0

    cases = list_cases(options.seed, options.clean, options.each, options.only, options.tables)
    settings = {} if options.calls is None else {"tuning": {"calls": options.calls}}
    results = []
    with Inline() if options.jobs == 1 else local_pool(options.jobs) as workers:
        run = map if options.jobs == 1 else workers.map
        for result in run(partial(judge, settings=settings), cases):
            results.append(result)
            print(f"{len(results)} of {len(cases)}", *mistakes([result]), file=sys.stderr)
        portfolios = list_portfolios(options.seed, options.portfolios, options.loans, options.only)
        flagged = dict(zip(portfolios, run(Portfolio.is_flagged, portfolios), strict=True))
    print(*summary(results), *portfolio_summary(flagged), *mistakes(results), sep="\n")
    if options.timed:
        print(f"\n{timing(options.seed, options.timed)}")


if __name__ == "__main__":
    main()
