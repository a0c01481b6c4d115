"""Who is due a message about a run, and what each of them has missed."""

from dataclasses import dataclass, field

from reportgen.delivery.brief import Headline
from reportgen.delivery.ledger import NEVER, Account


@dataclass
class Group:
    """Recipients who can share one message, because they missed the same runs."""

    missed: list[Headline]
    addresses: list[str] = field(default_factory=list)


def enrol(account: Account, addresses: list[str], when: str, runs: list[str], current: str) -> None:
    """Give each new recipient a starting point among the stored `runs`."""
    # Findings that were dealt with before someone joined the list are no reason to mail them.
    earlier = [run for run in runs if run < current]
    start = earlier[-1] if earlier and when == "on_findings" else NEVER
    for address in addresses:
        last = account.delivered.get(address)
        # A last run beyond the history's end was deleted by hand, and may be dated in the future.
        if last is None or last > runs[-1]:
            account.delivered[address] = start


def groups_due(account: Account, addresses: list[str], when: str, stored: list[Headline], current: str) -> list[Group]:
    by_run = {headline.run: headline for headline in [*account.deleted_runs, *stored]}
    headlines = [by_run[run] for run in sorted(by_run) if run <= current]
    groups: dict[tuple[str, ...], Group] = {}
    for address in addresses:
        last = account.delivered[address]
        unsent = [headline for headline in headlines if headline.run > last]
        if when == "always" or (when == "on_change" and last == NEVER) or any(_calls_for_mail(when, u) for u in unsent):
            missed = [headline for headline in unsent if headline.news and headline.run != current]
            groups.setdefault(tuple(headline.run for headline in missed), Group(missed)).addresses.append(address)
    return list(groups.values())


def _calls_for_mail(when: str, run: Headline) -> bool:
    return run.verdict != "pass" if when == "on_findings" else run.first_run or bool(run.news)
