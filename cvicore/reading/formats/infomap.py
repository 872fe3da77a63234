"""Infomap's .clu, .tree and .ftree, whose columns are named in the last comment above them."""

import re
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cvicore.messages import Message
from cvicore.reading.formats.lines import Lines, split_lines
from cvicore.reading.formats.text import first_line, head_lines
from cvicore.reading.table import Column, Mark, RawTable

CLU_HEADER = r"#\s*(node|node_id|state_id) (module|cluster) flow( node_id| node)?( layer_id)?:?$"
LEAF = r'(?P<path>\d+(?::\d+)+) (?P<flow>[-+.\de]+) "(?P<name>.*)"(?P<numbers>(?: \d+)*)'


def recognises(head: list[str]) -> bool:
    return bool(re.match(CLU_HEADER, _last_comment(head)) or re.fullmatch(LEAF, first_line(head, "#")))


def read(name: str, data: bytes) -> RawTable:
    lines, header = split_lines(name, data, "#"), _last_comment(head_lines(data))
    titles = header.strip("#:").split()
    if re.match(CLU_HEADER, header):
        cells = dict(zip(titles, lines.columns(None, len(titles)), strict=True))
        labeling = titles[1]
    else:
        cells, labeling = _read_tree(lines, titles[3:] if titles[:1] == ["path"] else []), "module"
    notes: tuple[Message, ...] = ()
    if "finest module" in cells:
        text = f"“{name}” has modules within modules, and the top level is read."
        notes = (Message("top-modules", text, "For the lowest, name “finest module” with {candidates}."),)
    # Infomap numbers the nodes itself where they have names.
    ids: list[str] = [title for title in ("name", "node_id", "node") if title in cells] or ["state_id"]
    defined: dict[str, Mark] = dict.fromkeys(ids, "id")
    defined |= {title: "labeling" if title == labeling else "other" for title in cells if title not in ids}
    return RawTable(name, {title: Column(column) for title, column in cells.items()}, notes, defined=defined)


def _last_comment(head: list[str]) -> str:
    comments = takewhile(lambda line: line.startswith("#"), filter(None, map(str.strip, head)))
    return ["", *comments][-1]


def _read_tree(lines: Lines, last_titles: list[str]) -> dict[str, pa.Array]:
    leaves = lines[np.cumsum(lines.matching(r"^\*Links")) == 0]
    path, flow, node_name, numbers = leaves.fields(LEAF, 'a node such as “1:2 0.25 "name" 7”')
    cells = {}
    if numbers[0].as_py():
        # A state's or a layer's number may stand beside the node's.
        place = next((i for i, title in enumerate(last_titles) if title in ("node_id", "node")), 0)
        numbered = Lines(leaves.name, numbers, leaves.numbers).columns(None, max(1, len(last_titles)))
        cells["node_id"] = numbered[place]
    cells["module"] = pc.replace_substring_regex(path, ":.*", "")
    if not (finest := pc.replace_substring_regex(path, r":\d+$", "")).equals(cells["module"]):
        cells["finest module"] = finest
    return cells | {"flow": flow, "name": node_name}
