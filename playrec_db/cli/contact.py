"""Prompts for the contact address that ListenBrainz's API requires."""

import os
import sys
from collections.abc import Collection

from playrec_db.cli.output import print_status


def prompt_for_contact(skipped_steps: Collection[str]) -> None:
    """On a terminal, prompt for and save a contact if a step not in `skipped_steps` lacks one."""
    from playrec_db.open_data.dataset_info import is_contact_missing
    from playrec_db.sources.environment import ENV_FILE, is_valid_contact, save_contact

    if not (sys.stdin and sys.stdin.isatty() and is_contact_missing(skipped_steps)):
        return
    print_status(
        "ListenBrainz requires a way to reach whoever calls its API, and blocks those who give "
        "none. playrec sends it in the User-Agent header of its requests."
    )
    while True:
        print_status("Enter your e-mail address, or the URL of a web page of yours:")
        if not (contact := sys.stdin.readline().strip()):
            return
        if is_valid_contact(contact):
            break
        print_status(f"{contact!r} is neither an e-mail address nor an http(s) URL.")
    os.environ["PLAYREC_CONTACT"] = contact
    try:
        save_contact(contact)
    except OSError as error:
        print_status(
            f"{ENV_FILE} cannot be written ({error.strerror}): set PLAYREC_CONTACT for later runs."
        )
    else:
        print_status(f"Saved as PLAYREC_CONTACT in {ENV_FILE.resolve()}.")
