"""Files from the Hugging Face hub. They are fetched once, and nothing is ever sent."""

import os
from pathlib import Path

lazy from huggingface_hub import constants, errors, hf_hub_download, try_to_load_from_cache
lazy from huggingface_hub.utils import logging

from divescore.errors import DivescoreError
from divescore.network.weights import SHIPPED


def fetch(repository: str, name: str, revision: str | None = None, public: bool = False) -> Path:
    """The user's token goes only to a repository that they named, which may be their own."""
    cached = revision and try_to_load_from_cache(repository, name, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    settings = ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_SYMLINKS_WARNING")
    before, verbosity = (
        {name: getattr(constants, name) for name in settings},
        logging.get_verbosity(),
    )
    vars(constants).update(dict.fromkeys(settings, True))
    logging.set_verbosity_error()  # it warns of every retry
    try:
        token = False if public else None
        return Path(hf_hub_download(repository, name, revision=revision, token=token))
    except Exception as error:  # the hub lets its HTTP library's own errors through
        raise DivescoreError(f"cannot download {repository}: {_cause(error, name)}") from error
    finally:
        vars(constants).update(before)
        logging.set_verbosity(verbosity)


def _cause(error: Exception, name: str) -> str:
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return "Hugging Face has no such repository, or it is private"
    if isinstance(error, errors.RemoteEntryNotFoundError | errors.RevisionNotFoundError):
        return f"it holds no {name}"
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
        return f"{constants.HF_HUB_CACHE} cannot be written ({os.strerror(error.errno)})"
    refusal = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
    if isinstance(refusal, errors.HfHubHTTPError):
        return f"Hugging Face answered {refusal.response.status_code}: try again later"
    return "the first run needs the internet, and later ones do not"


def find_model(name: str | Path | None) -> Path:
    """The weights file that `--model` means: the shipped one, a file, or a hub repository's."""
    if name is None:
        return SHIPPED
    path = Path(name)
    if path.exists():
        return path
    if path.suffix == SHIPPED.suffix or len(path.parts) != 2 or path.is_absolute():
        raise DivescoreError(f"no such model file: {name}")
    return fetch(path.as_posix(), SHIPPED.name)
