"""Locates sql/, migrations/ and bot/: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent
_IS_WHEEL = (_PACKAGE_DIRECTORY / "sql").is_dir()
_ROOT_DIRECTORY = _PACKAGE_DIRECTORY if _IS_WHEEL else _PACKAGE_DIRECTORY.parent

SQL_DIRECTORY = _ROOT_DIRECTORY / "sql"
MIGRATIONS_DIRECTORY = _ROOT_DIRECTORY / "migrations"
BOT_PACKAGE = "playrec_db.bot" if _IS_WHEEL else "bot"
