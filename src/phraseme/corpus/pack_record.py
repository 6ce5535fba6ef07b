"""What an index records of the user's language pack, so that it opens without the argument."""

from pathlib import Path
from typing import Any

from phraseme.errors import PhrasemeError
from phraseme.formats.output_record import compute_file_checksum
from phraseme.languages import (
    CONFIG_FILE,
    TAGGER_FILE,
    LanguagePack,
    install_language_pack,
    resolve_language,
)


def describe_language_pack(language: LanguagePack) -> dict[str, Any] | None:
    """Return the manifest's entry for `language`, which is None unless it is a user's pack."""
    if not language.is_user_pack:
        return None
    return {"path": str(language.path), "tagger_checksum": _compute_tagger_checksum(language)}


def restore_language_pack(code: str, entry: dict[str, Any] | None, subject: str) -> LanguagePack:
    """Return the pack for `code`: the one passed as `language_pack`, or else the one in `entry`.

    Raises:
        PhrasemeError: If that pack is missing, or its tagger is not the one that tagged `subject`.
    """
    language = resolve_language(code)
    if entry is None:
        return language
    directory = Path(entry["path"])
    if not language.is_user_pack:
        if not (directory / CONFIG_FILE).is_file():
            raise PhrasemeError(
                f"The language pack of {subject} is no longer at {directory}. "
                "Pass its directory as `language_pack`."
            )
        language = install_language_pack(directory)
    if language.code != code or _compute_tagger_checksum(language) != entry["tagger_checksum"]:
        raise PhrasemeError(
            f"The language pack {language.path} has another tagger than the one that tagged "
            f"{subject}. Index the source texts again, into an empty directory."
        )
    return language


def _compute_tagger_checksum(language: LanguagePack) -> str | None:
    path = language.find_resource(TAGGER_FILE)
    return compute_file_checksum(path) if path else None
