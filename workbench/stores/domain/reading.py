"""A domain file's entries."""

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

from workbench.model.entry import Entry, Evidence, Kind, Status
from workbench.model.settings import Settings
from workbench.stores.domain.evidence import counter, counter_in_prose, evidence_of
from workbench.stores.domain.layout import ARCHIVE, HOMES, domain_of, kind_of_id
from workbench.stores.freeform.archive_file import shelved
from workbench.stores.freeform.entry_parts import EntryParts, dissect, dissect_raw, earlier_refs
from workbench.stores.freeform.governing import governed, label_for
from workbench.stores.freeform.items import Block
from workbench.stores.freeform.labels import CLAIM, CONFIRMED, CREATED, EVIDENCE, FAILED
from workbench.stores.freeform.notes import date_of
from workbench.stores.freeform.outline import section_of
from workbench.text.dates import iso
from workbench.text.markdown import Page, plain, tags_of

_RETIRED = re.compile(
    r"\W*(?:archived|retired|discarded|dropped|rejected|refuted|disproven|falsified|deprecated"
    r"|superseded|verworpen)\b",
    re.I,
)
_DEMOTED = re.compile(r"\W*demoted\b", re.I)
_PROMOTED = re.compile(r"\W*(?:promoted|graduated)\b", re.I)
_ANTI = re.compile(r"anti[- ]?pat|反模式", re.I)
# A heading that says no more than the entry's kind and status do.
_STANDING = re.compile(
    r"(?:(?:open|active|under investigation|demoted|promoted|graduated|retired|archived|discarded"
    r"|rejected|refuted|hypotheses|rules|facts|anti-?patterns|反模式) ?)+(?:\(.*\))?",
    re.I,
)
_NOT_FIELDS = CONFIRMED | FAILED | EVIDENCE


class _Place(NamedTuple):
    domain: str
    file: str


@lru_cache(maxsize=1)
def _place(path: str) -> _Place:
    return _Place(domain_of(path), posixpath.basename(path))


def is_detail(key: str) -> bool:
    return key not in CLAIM


def read_block(page: Page, block: Block, settings: Settings) -> Entry:
    if _place(page.path).file != ARCHIVE:
        return _read_live(page, block, settings)
    if record := shelved(page, block):
        kind = next((k for k, home in HOMES.items() if home.word == record.word), None)
        entry = read_entry(dissect_raw(record.lines, is_detail), page.path, settings, kind)
        if record.place.label is None and _STANDING.fullmatch(record.place.heading):
            record = record._replace(place=record.place._replace(label=""))
        entry = record.noted(entry)
    else:
        entry = _read_live(page, block, settings)
    return entry._replace(
        status="archived", line=block.start + 1, raw=page.raw(block.start, block.end)
    )


def _read_live(page: Page, block: Block, settings: Settings) -> Entry:
    parts = dissect(page, block, is_detail)
    entry = read_entry(parts, page.path, settings)
    if earlier := earlier_refs("domain", parts, is_detail):
        entry = entry._replace(earlier_refs=earlier)
    return governed(entry, block.sections, label_for(_beyond_standing(block.governors), entry.text))


@lru_cache(maxsize=256)
def _beyond_standing(governors: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in governors if not _STANDING.fullmatch(name))


def read_entry(parts: EntryParts, path: str, settings: Settings, kind: Kind | None = None) -> Entry:
    place = _place(path)
    kind = kind or _kind(parts, place.file)
    tested = kind == "hypothesis"
    confirmed = counter(parts, CONFIRMED) or (counter_in_prose(parts) if tested else None)
    failed = counter(parts, FAILED)
    confirmations, failures = confirmed.value if confirmed else 0, failed.value if failed else 0
    confirm_at = (confirmed and confirmed.threshold) or settings.confirmations
    evidence = evidence_of(parts, True if confirmations and not failures else None)
    said: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    for detail in parts.details:
        if detail.key not in _NOT_FIELDS and (value := parts.value(detail)):
            names[detail.key] = detail.label.name.replace("_", " ").capitalize()
            said.setdefault(detail.key, []).append(value)
    # A label may be repeated, as with two exceptions to a rule.
    values = {key: "; ".join(each) for key, each in said.items()}
    fields = [(names[key], value) for key, value in values.items()]
    if section := section_of(parts.block):
        fields.append(("Section", section))
    status = status_of(kind, values.get("status", "")[:80], parts.block.sections)
    return Entry(
        kind=kind,
        title=parts.title,
        text=parts.text,
        store="domain",
        path=path,
        line=parts.block.start + 1,
        raw=parts.raw,
        id=parts.lead.id,
        status=status or ("ready" if tested and confirmations >= confirm_at else "active"),
        category=values.get("category"),
        tags=tags_of(values["tags"]) if "tags" in values else (),
        created=(_created(parts, values, evidence) if parts.details else None) or date_of(parts),
        source=values.get("source"),
        domain=place.domain,
        confirmed=confirmations,
        failed=failures,
        confirm_at=confirm_at,
        fail_at=(failed and failed.threshold) or settings.failures,
        evidence=evidence,
        fields=tuple(fields),
        by_decision="basis" in values,
    )


def _created(
    parts: EntryParts, values: dict[str, str], evidence: tuple[Evidence, ...]
) -> str | None:
    dates = [value for key, value in values.items() if key in CREATED]
    dates += [parts.lead.date or "", *sorted(item.date for item in evidence if item.date)]
    for value in (*dates, values.get("last tested")):
        if value and (date := _date(value[:80])):
            return date
    return None


@lru_cache(maxsize=1024)
def _date(value: str) -> str | None:
    return iso(value) or iso(plain(value).partition(" ")[0].rstrip(".,;"))


def _kind(parts: EntryParts, file: str) -> Kind:
    if file in (HOMES["hypothesis"].file, HOMES["rule"].file):
        return "rule" if file == HOMES["rule"].file else "hypothesis"
    by_id = kind_of_id(parts.lead.id)
    if by_id and (file == ARCHIVE or HOMES[by_id].file == file):
        return by_id
    own_heading = parts.title if parts.block.level else ""
    names = (parts.lead.word or "", own_heading[:12], *parts.block.sections[-2:])
    return "antipattern" if any(map(_ANTI.search, names)) else "fact"


@lru_cache(maxsize=256)
def status_of(kind: Kind, stated: str, sections: tuple[str, ...]) -> Status | None:
    """What the entry's Status or its section says, where that takes it out of use."""
    for name in (stated, *sections[1:], *sections[-1:]):
        if _RETIRED.match(name) or (kind != "hypothesis" and _DEMOTED.match(name)):
            return "archived"
        if kind == "hypothesis" and _PROMOTED.match(name):
            return "promoted"
    return None
