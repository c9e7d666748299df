"""Files from the Hugging Face hub. They are fetched once, and nothing is ever sent."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils import logging

from divescore.errors import DivescoreError
from divescore.weights import SHIPPED


def fetch(repository: str, name: str, revision: str | None = None) -> Path:
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it warns of every retry
    try:
        cached = revision and try_to_load_from_cache(repository, name, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # the hub lets its HTTP library's own errors through
        raise DivescoreError(
            f"cannot download {repository} from huggingface.co ({type(error).__name__}): "
            "the first run needs the internet, and later ones do not"
        ) from error
    finally:
        logging.set_verbosity(verbosity)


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
