"""Checks a mailbox after other_clients_test.go's work, with imaplib or exchangelib. Usage: morning.py URL USER PASSWORD FILE."""

import email
import email.policy
import imaplib
import os
import pathlib
import ssl
import sys
import urllib.parse
from dataclasses import dataclass
from email.message import EmailMessage

URL, USER, PASSWORD, FILE = sys.argv[1:]


@dataclass
class Stored:
    marks: set[str]
    message: EmailMessage


Folders = dict[str, list[Stored]]


def stored(marks: set[str], source: bytes) -> Stored:
    return Stored(marks, email.message_from_bytes(source, policy=email.policy.default))


def over_imap() -> Folders:
    server = urllib.parse.urlsplit(URL)
    client = imaplib.IMAP4_SSL(server.hostname, server.port, ssl_context=ssl.create_default_context(cafile=os.environ["REQUESTS_CA_BUNDLE"]))
    client.login(USER, PASSWORD)
    names = {"inbox": "INBOX", "sent": "Gesendete Elemente", "drafts": "Entw&APw-rfe", "trash": "Gel&APY-schte Elemente", "finance": "Finance"}
    folders: Folders = {}
    for role, name in names.items():
        assert client.select(f'"{name}"', readonly=True)[0] == "OK", name
        folders[role] = []
        for number in client.search(None, "UNDELETED")[1][0].split():
            head, source = client.fetch(number, "(FLAGS BODY.PEEK[])")[1][0]
            folders[role].append(stored({flag.decode().lstrip("\\") for flag in imaplib.ParseFlags(head)} - {"Recent"}, source))
    return folders


def over_ews() -> Folders:
    from exchangelib import DELEGATE, Account, Configuration, Credentials, ExtendedProperty, Message

    class LastVerb(ExtendedProperty):
        property_tag, property_type = 0x1081, "Integer"

    class FlagStatus(ExtendedProperty):
        property_tag, property_type = 0x1090, "Integer"

    Message.register("last_verb", LastVerb)
    Message.register("flag_status", FlagStatus)

    def marks(m: Message) -> set[str]:
        known = {"Seen": m.is_read, "Draft": m.is_draft, "Answered": m.last_verb == 102, "Flagged": m.flag_status == 2}
        return {name for name, has in known.items() if has} | set(m.categories or [])

    config = Configuration(service_endpoint=URL, credentials=Credentials(USER, PASSWORD))
    account = Account("sam@plant.example", config=config, access_type=DELEGATE)
    places = {"inbox": account.inbox, "sent": account.sent, "drafts": account.drafts, "trash": account.trash, "finance": account.msg_folder_root / "Finance"}
    return {role: [stored(marks(m), m.mime_content) for m in folder.all()] for role, folder in places.items()}


def check(folders: Folders) -> None:
    found = {role: sorted((s.message["Subject"].replace("Re:", "RE:"), sorted(s.marks)) for s in held) for role, held in folders.items()}
    assert found == {
        "inbox": [("Price", ["Answered"]), ("Question", [])],
        "sent": [("RE: Price", ["Seen"])],
        "drafts": [("RE: Question", ["Draft", "Seen"])],
        "trash": [("Advert", [])],
        "finance": [("Receipt", ["Flagged", "Taxes"])],
    }, found

    ids = {str(s.message["Subject"]): str(s.message["Message-ID"]) for s in folders["inbox"]}
    reply, draft = folders["sent"][0].message, folders["drafts"][0].message
    assert reply["In-Reply-To"] == ids["Price"] and reply["References"].split() == ["<root@fabrikam.example>", ids["Price"]], reply.items()
    assert draft["In-Reply-To"] == ids["Question"] and "pat@fabrikam.example" in draft["To"], draft.items()
    (attachment,) = reply.iter_attachments()
    assert attachment.get_filename() == pathlib.Path(FILE).name, attachment.items()
    assert attachment.get_content() == pathlib.Path(FILE).read_bytes()
    assert not any(part.defects for message in (reply, draft) for part in message.walk())


check(over_imap() if URL.startswith("imaps:") else over_ews())
