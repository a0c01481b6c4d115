"""What happens on the wire, against a real server."""

import socket
import ssl
import subprocess

import pytest
import trustme

from reportgen.delivery.mail import credentials
from reportgen.delivery.mail.sending import check_ready, mail_run, notify_operator, send_test
from reportgen.errors import InputError
from tests.delivery.runs import contents, publish
from tests.delivery.smtp_server import HANG_UP, HOST, PASSWORD_ENV

RISK, DATA = BOTH = ["risk@example.org", "data@example.org"]


@pytest.fixture
def send(store):
    return lambda config: mail_run(config, store, publish(store), send=True)


@pytest.mark.parametrize(
    ("security", "login"), [("starttls", False), ("starttls", True), ("tls", False), ("tls", True), ("none", False)]
)
def test_each_kind_of_connection_delivers(smtp_server, send, security, login):
    server = smtp_server(security=security, login=login)
    assert send(server.config(to=BOTH)).ok
    (mail,) = server.received
    assert (mail.recipients, mail.encrypted, mail.logged_in) == (BOTH, security != "none", login)


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(("name", "smtp"), [(HOST, {"ca_file": None}), ("mail.example.org", {})])
def test_an_untrusted_or_misnamed_certificate_is_refused(smtp_server, send, security, name, smtp):
    server = smtp_server(security=security, login=True, certified_name=name)
    delivery = send(server.config(smtp))
    assert not delivery.ok
    assert "certificate" in delivery.message
    assert (server.received, server.connections) == ([], 1)


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_there_is_no_falling_back_to_a_plain_connection(smtp_server, send, security):
    server = smtp_server(security="none", login=True)
    delivery = send(server.config({"security": security}))
    assert not delivery.ok
    assert "`security`" in delivery.message
    assert not server.received


def test_a_wrong_password_is_not_retried_or_shown(smtp_server, send, store, monkeypatch):
    server = smtp_server(login=True)
    monkeypatch.setenv(PASSWORD_ENV, "not-the-one")
    delivery = send(server.config())
    assert not delivery.ok
    assert "refused the login" in delivery.message
    assert "not-the-one" not in delivery.message + str(contents(store.directory))
    assert (server.connections, server.logins) == (1, 1)


@pytest.mark.parametrize("password", ["", "pässwort"])
def test_an_unusable_password_is_found_before_connecting(smtp_server, send, monkeypatch, password):
    server = smtp_server(login=True)
    config = server.config(operator=DATA)
    monkeypatch.setenv(PASSWORD_ENV, password)
    with pytest.raises(InputError, match=PASSWORD_ENV):
        check_ready(config)
    for delivery in (send(config), notify_operator(config, "customers.csv", "It broke.")):
        assert not delivery.ok
        assert PASSWORD_ENV in delivery.message
        assert "sswort" not in delivery.message
    assert server.connections == 0


@pytest.mark.parametrize(("name", "cause"), [("absent.pem", "No such file"), ("text.pem", "no PEM certificate")])
def test_an_unusable_ca_file_is_found_before_connecting(smtp_server, tmp_path, name, cause):
    (tmp_path / "text.pem").write_text("not a certificate")
    with pytest.raises(InputError, match=cause):
        check_ready(smtp_server().config({"ca_file": tmp_path / name}))


@pytest.mark.parametrize(
    ("step", "reply"),
    [
        ("MAIL", "451 Try later"),
        (DATA, "450 Greylisted"),
        (DATA, "421 Shutting down"),
        ("DATA", "451 Try later"),
        ("MAIL", HANG_UP),
        (DATA, HANG_UP),
        ("QUIT", HANG_UP),
    ],
)
def test_after_temporary_failures_everyone_has_one_copy(smtp_server, send, step, reply):
    server = smtp_server()
    server.script[step] = [reply, reply]
    assert send(server.config(to=BOTH)).ok
    assert [len(server.inbox(address)) for address in BOTH] == [1, 1]


def test_retries_wait_longer_and_end(smtp_server, send, monkeypatch):
    server, waits = smtp_server(), []
    monkeypatch.setattr("reportgen.delivery.mail.transport.time.sleep", waits.append)
    server.script["MAIL"] = ["451 Try later"] * 9
    delivery = send(server.config({"retry_wait": 2}))
    assert not delivery.ok
    assert "451 Try later" in delivery.message
    assert waits == [2, 4, 8]


def test_a_message_that_may_have_arrived_is_not_sent_again(smtp_server, send):
    server = smtp_server()
    server.script["DATA"] = [HANG_UP]
    delivery = send(server.config())
    assert not delivery.ok
    assert "may have arrived" in delivery.message
    assert len(server.received) == 1


def test_one_refused_recipient_is_named_and_the_others_are_served(smtp_server, send):
    server = smtp_server()
    server.script[RISK] = ["550 No such user"]
    delivery = send(server.config(to=BOTH))
    assert not delivery.ok
    assert delivery.message == (
        f"Sent the report to {DATA}. "
        f"Could not send the report to {RISK}: the server refused the address (550 No such user)."
    )
    assert [mail.recipients for mail in server.received] == [[DATA]]
    assert server.connections == 1


@pytest.mark.parametrize(("size_limit", "smtp", "connections"), [(2000, {}, 1), (10**6, {"max_size_mb": 0.002}, 0)])
def test_too_large_a_message_is_named(smtp_server, send, store, size_limit, smtp, connections):
    server = smtp_server(size_limit=size_limit)
    delivery = send(server.config(smtp))
    assert not delivery.ok
    assert "too large" in delivery.message
    assert (server.received, server.connections) == ([], connections)
    assert (store.directory / "report.pdf").exists()


@pytest.mark.parametrize(("listens", "cause"), [(True, "timed out"), (False, "refused")])
def test_a_silent_or_absent_server_is_given_up_on(smtp_server, listens, cause):
    with socket.socket() as mute:
        mute.bind((HOST, 0))
        if listens:
            mute.listen()
        delivery = send_test(smtp_server().config({"port": mute.getsockname()[1], "timeout": 0.2, "retries": 1}))
    assert not delivery.ok
    assert cause in delivery.message


@pytest.mark.parametrize("token", ["made-up", "made-up" * 90], ids=["short", "long"])
def test_a_token_logs_in_and_a_wrong_one_is_tried_once_and_not_shown(smtp_server, send, monkeypatch, token):
    server = smtp_server(login=True)
    config = server.config({"password_env": None, "token_env": "TEST_TOKEN"})
    monkeypatch.setenv("TEST_TOKEN", f"{token}\n")
    refused = send(config)
    assert (refused.ok, server.logins) == (False, 1)
    assert "refused the login of audits (535 Bad token ***)" in refused.message
    server.token = token
    assert send(config).ok
    assert server.received[0].logged_in


def test_a_server_that_has_ended_passwords_is_quoted_with_the_remedy(smtp_server, send):
    server = smtp_server(login=True)
    server.script["MAIL"] = ["550 5.7.30 Basic authentication is not supported for Client Submission"]
    assert "`token_env`" in send(server.config()).message


@pytest.mark.parametrize(
    ("smtp", "looked_up", "greeting"),
    [
        ({}, "localhost", "box"),
        ({}, "box.example.org", "box.example.org"),
        ({"local_name": "a.example"}, "", "a.example"),
    ],
)
def test_the_greeting_names_this_host(smtp_server, send, monkeypatch, smtp, looked_up, greeting):
    monkeypatch.setattr("socket.gethostname", lambda: "box")
    monkeypatch.setattr("socket.getfqdn", lambda: looked_up)
    server = smtp_server()
    send(server.config(smtp))
    assert server.received[0].greeted_as == greeting


def test_the_final_reply_may_take_longer_than_the_timeout(smtp_server, send):
    server = smtp_server(security="none")
    server.seconds_to_accept = 1.5
    assert send(server.config({"timeout": 1})).ok


@pytest.mark.parametrize("step", ["MAIL", "DATA"])
def test_a_552_is_quoted_and_not_taken_for_size(smtp_server, send, step):
    server = smtp_server()
    server.script[step] = ["552 5.7.0 This content is blocked"]
    message = send(server.config()).message
    assert "552 5.7.0 This content is blocked" in message
    assert "large" not in message


def test_an_authority_that_strict_checking_rejects_is_not_called_unknown(smtp_server, send, tmp_path, monkeypatch):
    def as_python_3_13(smtp):
        context = ssl.create_default_context(cafile=smtp.ca_file)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    plain = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=plain -keyout key.pem -out ca.pem"
    subprocess.run(plain.split(), cwd=tmp_path, check=True, capture_output=True)
    authority = trustme.CA.from_pem(*((tmp_path / name).read_bytes() for name in ("ca.pem", "key.pem")))
    monkeypatch.setattr(credentials, "tls_context", as_python_3_13)
    message = send(smtp_server(authority=authority).config()).message
    assert "key usage" in message
    assert "issued again" in message
    assert "ca_file" not in message


@pytest.mark.parametrize(
    "reply", ["552 Too many recipients", "552 5.5.3 Limit reached", "452 4.5.3 Too many recipients"]
)
def test_a_server_that_takes_one_recipient_at_a_time_reaches_each_once(smtp_server, send, reply):
    server, everyone = smtp_server(), [f"reader{number}@example.org" for number in range(4)]
    server.script.update({address: [reply] * place for place, address in enumerate(everyone)})
    assert send(server.config({"retries": 0}, to=everyone)).ok
    assert [mail.recipients for mail in server.received] == [[address] for address in everyone]


@pytest.mark.parametrize(("reply", "connections"), [("552 Too many recipients", 3), ("552 5.2.2 Mailbox full", 1)])
def test_only_a_552_about_recipients_is_retried_and_not_for_ever(smtp_server, send, reply, connections):
    server = smtp_server()
    server.script[RISK] = [reply] * 9
    assert (send(server.config({"retries": 2})).ok, server.connections) == (False, connections)


@pytest.mark.parametrize("team", ["Risk, Audit and Compliance", "Prüfung, Risiko und Qualität", 'The "A", B (c) team'])
def test_a_long_sender_name_with_commas_stays_one_address(smtp_server, send, team):
    server, name = smtp_server(), f"Reports of {team}, Northern Region, Retail Banking, Example Holdings, Second Floor"
    assert send(server.config(**{"from": f"{name} <audits@example.org>"})).ok
    (sender,) = server.received[0].message["From"].addresses
    # Python's parser puts a space between encoded words, where RFC 2047 has none.
    assert (sender.addr_spec, sender.display_name.replace(" ", "")) == ("audits@example.org", name.replace(" ", ""))
