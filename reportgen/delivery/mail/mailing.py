"""The messages that one stored run calls for, and the ledger's record of who has had them."""

from reportgen.config.email import EmailConfig
from reportgen.delivery.files import writing_to
from reportgen.delivery.mail import audience
from reportgen.delivery.mail.ledger import LEDGER, Account, Ledger
from reportgen.delivery.mail.message import MailedAudit
from reportgen.delivery.store import Store
from reportgen.errors import InputError
from reportgen.history.brief import Brief, briefs_of


class Mailing:
    """Lives under the store's lock. `name` tells the audit from the others of a digest."""

    def __init__(self, config: EmailConfig, store: Store, run: str, when: str, name: str = "") -> None:
        self.config, self.store, self.when, self.name = config, store, when, name
        self.series, briefs = _series_of(store, run)
        self.brief = briefs[-1]
        ledger = Ledger.read(store.directory)
        self.account = ledger.series.get(self.series, Account()) if ledger else Account()
        audience.enrol(self.account, config.to, config.when, store.runs.names(), run)
        self.groups = audience.groups_due(self.account, config.to, when, [*briefs], run)
        self.notes: list[str] = []
        """What went wrong with the ledger, for the terminal."""

    def for_group(self, group: audience.Group) -> MailedAudit:
        # Release 0.1.0 stored neither its version nor headlines. Of a deleted run, only the news is left.
        later = {record["run"] for record in self.store.history().records if record.get("release")}
        missed = [self.brief.screened(one, one.run not in later and not one.headlines) for one in group.missed]
        return MailedAudit(self.name, self.brief, self.store.runs.folder / self.brief.run, missed)

    def record(self, reached: list[str]) -> None:
        """Note in the ledger who has had this run. A full disk is no reason to hold back the mail."""
        for address in reached:
            self.account.delivered[address] = max(self.account.delivered[address], self.brief.run)
        self.account.keep_owed([])
        try:
            ledger = Ledger.read(self.store.directory) or self._replace_damaged_ledger()
            ledger.series[self.series] = self.account
            ledger.write(self.store.directory)
        except InputError as error:
            self.notes.append(f"The next message may repeat this news. {error}")

    def why_nobody_is_due(self) -> str:
        reason = "nothing has changed" if self.when == "on_change" else "there is no finding"
        return f"`when` is {self.when}, and {reason} since the last message"

    def _replace_damaged_ledger(self) -> Ledger:
        path = self.store.directory / LEDGER
        with writing_to(path):
            aside = path.replace(path.with_name(f"{LEDGER}.{self.brief.run}.damaged"))
        self.notes.append(f"{path} could not be read and is now {aside.name}; some news may be repeated.")
        return Ledger(format_version=1)


def _series_of(store: Store, run: str) -> tuple[str, list[Brief]]:
    """The series that `run` belongs to, and its briefs up to that run."""
    records = [record for record in store.history().records if record["run"] <= run]
    series = str(records[-1].get("series", "")) if records else ""
    briefs = briefs_of([record for record in records if record.get("series", "") == series])
    if not briefs or briefs[-1].run != run:
        raise InputError(
            f"The record of {store.runs.folder / run} is missing or damaged. "
            "Run the audit again, or resend another run with --run."
        )
    if not records[-1].get("release"):  # 0.1.0 did not store its version
        raise InputError(
            f"The report in {store.runs.folder / run} was made by reportgen 0.1.0, which did not withhold personal "
            "values, so it is not mailed. Run the audit again."
        )
    return series, briefs
