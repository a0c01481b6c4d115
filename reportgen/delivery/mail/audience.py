"""Who is due a message about a run, and what each of them has missed."""

from dataclasses import dataclass, field

from reportgen.delivery.mail.ledger import NEVER, Account
from reportgen.history.brief import RunNews


@dataclass
class Group:
    """Recipients who can share one message, because they missed the same runs."""

    missed: list[RunNews]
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


def groups_due(account: Account, addresses: list[str], when: str, stored: list[RunNews], current: str) -> list[Group]:
    by_run = {told.run: told for told in [*account.deleted_runs, *stored]}
    runs = [by_run[run] for run in sorted(by_run) if run <= current]
    groups: dict[tuple[str, ...], Group] = {}
    for address in addresses:
        last = account.delivered[address]
        unsent = [told for told in runs if told.run > last]
        if when == "always" or (when == "on_change" and last == NEVER) or any(_calls_for_mail(when, u) for u in unsent):
            missed = [told for told in unsent if told.news and told.run != current]
            groups.setdefault(tuple(told.run for told in missed), Group(missed)).addresses.append(address)
    return list(groups.values())


def _calls_for_mail(when: str, run: RunNews) -> bool:
    return run.verdict != "pass" if when == "on_findings" else run.first_run or bool(run.news)
