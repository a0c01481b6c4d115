"""A real SMTP server on loopback. To use it in a test module, import the fixture:

from tests.delivery.smtp_server import smtp_server  # noqa: F401

def test_it(smtp_server):
    server = smtp_server(security="tls", login=True)
    ...  # use server.email_section() as the config's `email`, and server.environment in a child process
    assert server.received[0].message["Subject"] == ...
"""

import asyncio
import email
import email.policy
import ssl
import threading
from base64 import b64decode, b64encode
from collections import defaultdict
from dataclasses import dataclass
from email.message import EmailMessage

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult

from reportgen.config.email import EmailConfig

HOST = "127.0.0.1"
USERNAME = "audits"
PASSWORD = "made-up pass phrase"
PASSWORD_ENV = "TEST_SMTP_PASSWORD"
HANG_UP = "hang up"
"""A scripted reply: close the connection without a word. After a message, the message is kept."""


@dataclass
class Received:
    recipients: list[str]
    content: bytes
    encrypted: bool
    logged_in: bool
    greeted_as: str

    @property
    def message(self) -> EmailMessage:
        return email.message_from_bytes(self.content, policy=email.policy.default)

    @property
    def text(self) -> str:
        return self.message.get_body(["plain"]).get_content()

    @property
    def html(self) -> str:
        return self.message.get_body(["html"]).get_content()

    @property
    def attachment(self) -> EmailMessage:
        (attachment,) = self.message.iter_attachments()
        return attachment


class SmtpServer:
    """Accepts everything, except that `script[step]` lists replies to give first, one for each try.

    A step is "MAIL", a recipient's address, "DATA" (the end of a message) or "QUIT".
    """

    def __init__(
        self, folder, security="starttls", login=False, size_limit=30_000_000, certified_name=HOST, authority=None
    ):
        self.security, self.login, self.size_limit = security, login, size_limit
        self.received: list[Received] = []
        self.script: dict[str, list[str]] = defaultdict(list)
        self.connections = self.logins = 0
        self.token = None
        self.seconds_to_accept = 0
        self.environment = {PASSWORD_ENV: PASSWORD} if login else {}

        authority = authority or trustme.CA()
        self.ca_file = folder / "ca.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(certified_name).configure_cert(self._tls)

        # Not aiosmtpd's Controller, which cannot let the system choose a free port.
        ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(ready)], daemon=True)
        self._thread.start()
        assert ready.wait(30)

    def email_section(self, smtp=None, **keys) -> dict:
        """The config's `email` section for this server, as plain data."""
        ours = {"host": HOST, "port": self.port, "security": self.security, "ca_file": str(self.ca_file)}
        login = {"username": USERNAME, "password_env": PASSWORD_ENV} if self.login else {}
        section = {"to": ["risk@example.org"], "from": "audits@example.org"}
        return section | keys | {"smtp": ours | login | {"retry_wait": 0} | (smtp or {})}

    def config(self, smtp=None, **keys) -> EmailConfig:
        return EmailConfig.model_validate(self.email_section(smtp, **keys))

    def inbox(self, address) -> list[Received]:
        return [mail for mail in self.received if address in mail.recipients]

    def stop(self):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join()

    async def _serve(self, ready):
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        listener = await self._loop.create_server(
            self._connection, HOST, 0, ssl=self._tls if self.security == "tls" else None
        )
        self.port = listener.sockets[0].getsockname()[1]
        ready.set()
        await self._stopping.wait()
        listener.close()

    def _connection(self):
        self.connections += 1
        return SMTP(
            self,
            hostname="mail.example.org",
            data_size_limit=self.size_limit,
            tls_context=self._tls if self.security == "starttls" else None,
            require_starttls=self.security == "starttls",
            authenticator=self._authenticate,
            auth_require_tls=self.security == "starttls",  # aiosmtpd does not recognise implicit TLS
        )

    def _authenticate(self, server, session, envelope, mechanism, given):
        self.logins += 1
        if (given.login.decode(), given.password.decode()) == (USERNAME, PASSWORD):
            return AuthResult(success=True)
        # As tactless as a server can be, so that tests can show that the password is not passed on.
        return AuthResult(success=False, handled=False, message=f"535 Bad password {given.password.decode()}")

    async def auth_XOAUTH2(self, server, arguments):
        """As Gmail does it: an error comes as a second prompt, which must be answered."""
        self.logins += 1
        given = b64decode(arguments[1]) if arguments[1:] else await server.challenge_auth("")
        if given == f"user={USERNAME}\x01auth=Bearer {self.token}\x01\x01".encode():
            return AuthResult(success=True)
        await server.challenge_auth('{"status": "401"}')
        return AuthResult(success=False, handled=False, message=f"535 Bad token {b64encode(given).decode()}")

    def _reply(self, step, server):
        reply = self.script[step].pop(0) if self.script[step] else "250 OK"
        if reply == HANG_UP:
            server.transport.abort()
        return reply

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.login and not session.authenticated:
            return "530 Authentication required"
        envelope.mail_from = address
        return self._reply("MAIL", server)

    async def handle_RCPT(self, server, session, envelope, address, options):
        reply = self._reply(address, server)
        if reply.startswith("250"):
            envelope.rcpt_tos.append(address)
        return reply

    async def handle_DATA(self, server, session, envelope):
        encrypted = server.transport.get_extra_info("ssl_object") is not None
        if self.script["DATA"][:1] in ([], [HANG_UP]):
            self.received.append(
                Received(envelope.rcpt_tos, envelope.content, encrypted, bool(session.authenticated), session.host_name)
            )
        await asyncio.sleep(self.seconds_to_accept)
        return self._reply("DATA", server)

    async def handle_QUIT(self, server, session, envelope):
        self._reply("QUIT", server)
        return "221 Bye"


@pytest.fixture
def smtp_server(tmp_path_factory, monkeypatch):
    """Starts servers, with SmtpServer's options, and puts the password in the environment for those with a login."""
    servers = []

    def start(**options) -> SmtpServer:
        servers.append(SmtpServer(tmp_path_factory.mktemp("smtp"), **options))
        for name, value in servers[-1].environment.items():
            monkeypatch.setenv(name, value)
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
