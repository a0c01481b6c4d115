"""A frame as far as the first fit."""

from reportgen.config.schema import Config
from reportgen.pipeline import prepare


def experiment(frame, **settings):
    """`settings` are sections of the config, or keys of its `data` section."""
    sections = {key: settings.pop(key) for key in settings.keys() & Config.model_fields.keys()}
    return prepare(Config.model_validate(sections | {"data": {"target": "y", **settings}}), frame).experiment


def dataset(frame, **settings):
    return experiment(frame, **settings).dataset
