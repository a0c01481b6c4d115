from pathlib import Path

import pytest
from pydantic import ValidationError
from ruamel.yaml import YAML

from reportgen.config.email import EmailConfig, SmtpConfig
from reportgen.config.schema import Config


def config(smtp=None, **keys):
    section = {"to": "risk@example.org", "from": "audits@example.org"}
    return EmailConfig.model_validate(section | keys | {"smtp": {"host": "mail.example.org"} | (smtp or {})})


@pytest.mark.parametrize("key", ["to", "from", "operator"])
@pytest.mark.parametrize(
    "address",
    [
        "",
        "risk",
        "a@example.org; b@example.org",
        "a@example.org, b@example.org",
        "a@example.org\n",
        "A\nBcc: b <a@example.org>",
        "=?utf-8?q?a?=@example.org",
        "=?utf-8?q?a=0A?= <a@example.org>",
        "a..b@example.org",
        "prüfung@example.org",
    ],
)
def test_a_bad_address_is_refused(key, address):
    with pytest.raises(ValidationError):
        config(**{key: address})


def test_an_address_given_twice_is_mailed_once():
    assert config(to=["o'risk+ml@example.org", "O'Risk+ml@example.org"]).to == ["o'risk+ml@example.org"]


@pytest.mark.parametrize(
    ("smtp", "advice"),
    [
        ({"security": "none", "username": "audits", "password_env": "SMTP_PASSWORD"}, "never sent unencrypted"),
        ({"username": "audits"}, "give both"),
        ({"password": "a secret!"}, "password_env"),
        ({"username": "audits", "password_env": "a secret!"}, "not its value"),
        ({"host": "smtp://audits:secret@mail.example.org"}, "only a host name"),
        ({"host": "mail.example.org:587"}, "only a host name"),
    ],
)
def test_unsafe_or_mistaken_server_settings_are_refused(smtp, advice):
    with pytest.raises(ValidationError) as caught:
        config(smtp)
    (error,) = caught.value.errors()
    assert advice in error["msg"]
    assert "secret" not in error["msg"]


def test_the_port_follows_the_security():
    assert [config({"security": kind}).smtp.port_in_use for kind in ("starttls", "tls", "none")] == [587, 465, 25]


def test_every_key_is_described():
    assert all(field.description for section in (EmailConfig, SmtpConfig) for field in section.model_fields.values())


def test_the_nightly_sample_is_valid():
    sample = Path(__file__).parents[2] / "sample_configs" / "nightly.yaml"
    assert Config.model_validate(YAML(typ="safe").load(sample)).email.when == "on_change"
