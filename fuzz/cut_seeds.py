#!/usr/bin/env python3
"""Usage: cut_seeds.py FOLDER RECORDING...

Cuts recordings into small seeds, in FOLDER/TARGET/, laid out as the comment at the top of each target says.
"""
import collections
import gzip
import hashlib
import struct
import sys
from pathlib import Path
from typing import Iterator

from symbol_seeds import symbol_seeds

MMAP, COMM, SAMPLE, MMAP2 = 1, 3, 9, 10
ATTR, TRACING_DATA, AUXTRACE, FEATURE, COMPRESSED = 64, 66, 71, 80, 81
PIPE_HEADER_SIZE, DATA_SECTION_AT, FEATURE_BITS_AT = 16, 40, 72
SAMPLE_RAW = 1 << 10
RECORDS_OF_A_TYPE = 6
LONGEST_PART = 30000
OPTION_BYTES = range(0x80, 0xc0)
ZEN_MODELS = [(0x17, 0x31), (0x19, 0x01), (0x19, 0x11), (0x1a, 0x02)]
IBS_PAYLOAD_SIZES = range(28, 77, 8)
# Locations: rdi; rsi plus 8 as a value; 40 under the frame base; loaded from rsp plus 8; in rbx and rdx as two pieces.
VARIABLES = ["00 00 7f 01 55 00", "01 00 10 02 74 08 9f 00", "06 00 7f 81 91 d8", "04 00 7f 02 77 08 06 00",
             "06 04 20 04 53 00 93 08 51 00 93 08"]
FUNCTIONS = [
    "488b4708 8b4810 488b3f 4885ff 75f1 c3",  # walks a list
    "55 4889e5 4883ec30 48897df8 488b45f8 488b00 488945d8 8b45e8 c9 c3",  # spills, as at -O0
    "488d0c76 8b44cf24 48c1e604 4801f7 486bd218 4883e7f0 480f44fe 4887f7 f20f1007 c3",  # indexes
    "53 4889fb e800010000 488903 8b4008 5b ffe0 90 488b03 ebf7",  # calls, and jumps through a register
    "488d05f90f0000 8b4008 64488b042500000000 8b40f8 648b0425f0ffffff c3",  # static and thread-local data
]

Seeds = Iterator[tuple[str, bytes]]


class Recording:
    """The parts of an intact perf.data file."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.big_endian = content.startswith(b"2ELIFREP")
        self.order = ">" if self.big_endian else "<"
        self.is_pipe = self.number("Q", content, 8) == PIPE_HEADER_SIZE
        self.start = PIPE_HEADER_SIZE if self.is_pipe else self.number("Q", content, DATA_SECTION_AT)
        size = 0 if self.is_pipe else self.number("Q", content, DATA_SECTION_AT + 8)
        self.end = self.start + size if size else len(content)
        self.records = list(self.first_records())

    def number(self, kind: str, data: bytes, offset: int) -> int:
        return int(struct.unpack_from(self.order + kind, data, offset)[0])

    def first_records(self) -> Iterator[tuple[int, bytes]]:
        """The first few of each type, and all that describe the recording."""
        seen: collections.Counter[int] = collections.Counter()
        offset = self.start
        while offset + 8 <= self.end and (size := self.number("H", self.content, offset + 6)):
            kind = self.number("I", self.content, offset)
            if kind in (TRACING_DATA, AUXTRACE):
                size += self.number("I" if kind == TRACING_DATA else "Q", self.content, offset + 8)
            seen[kind] += 1
            if seen[kind] <= RECORDS_OF_A_TYPE or kind in (ATTR, FEATURE):
                yield kind, self.content[offset:offset + size]
            offset += size

    def attrs(self) -> list[bytes]:
        if self.is_pipe:
            return [data[8:8 + self.number("I", data, 12)] for kind, data in self.records if kind == ATTR]
        step, start, size = struct.unpack_from(self.order + "3Q", self.content, 16)
        return [self.content[offset:offset + step - 16] for offset in range(start, start + size, step)]

    def features(self) -> Iterator[tuple[int, bytes]]:
        if self.is_pipe:
            yield from ((self.number("Q", data, 8), data[16:]) for kind, data in self.records if kind == FEATURE)
            return
        bits = self.number("Q", self.content, FEATURE_BITS_AT)
        numbers = [bit for bit in range(64) if bits >> bit & 1]
        for number, entry in zip(numbers, range(self.end, len(self.content) - 15, 16)):
            start, size = struct.unpack_from(self.order + "2Q", self.content, entry)
            yield number, self.content[start:start + size]

    def stream(self) -> bytes:
        return b"".join(data for _, data in self.records)

    def record(self, kind: int, body: bytes) -> bytes:
        return struct.pack(self.order + "IHH", kind, 0, 8 + len(body)) + body

    def pipe_header(self) -> bytes:
        """What a file's header says, as the records of pipe mode."""
        head = self.content[:8] + struct.pack(self.order + "Q", PIPE_HEADER_SIZE)
        if self.is_pipe:
            return head
        step, start, size = struct.unpack_from(self.order + "3Q", self.content, 16)
        for attr, end in zip(self.attrs(), range(start + step, start + size + 1, step)):
            ids, ids_size = struct.unpack_from(self.order + "2Q", self.content, end - 16)
            head += self.record(ATTR, attr + self.content[ids:ids + ids_size])
        return head + b"".join(self.record(FEATURE, struct.pack(self.order + "Q", number) + section)
                               for number, section in self.features() if len(section) <= LONGEST_PART)

    def excerpt(self) -> bytes:
        """A whole recording, but of the first records only."""
        head, stream = bytearray(self.content[:self.start]), self.stream()
        if self.is_pipe:
            return bytes(head) + stream
        struct.pack_into(self.order + "Q", head, DATA_SECTION_AT + 8, len(stream))
        sections = [section for _, section in self.features()]
        offset, table = len(head) + len(stream) + 16 * len(sections), b""
        for section in sections:
            table += struct.pack(self.order + "2Q", offset, len(section))
            offset += len(section)
        return bytes(head) + stream + table + b"".join(sections)


def zstd_frame(content: bytes) -> bytes:
    """One block that is stored as it is, so that a mutation still changes one byte of the content."""
    block = content[:LONGEST_PART]
    return b"\x28\xb5\x2f\xfd\x00\x38" + (len(block) << 3 | 1).to_bytes(3, "little") + block


def record_seeds(recording: Recording) -> Seeds:
    order = bytes([recording.big_endian])
    for attr in recording.attrs():
        for kind, data in recording.records:
            yield "sample", order + bytes([len(attr[:255])]) + attr[:255] + data
            if kind == SAMPLE and recording.number("Q", attr, 24) & SAMPLE_RAW:
                yield from ibs_seeds(recording, data)


def ibs_seeds(recording: Recording, sample: bytes) -> Seeds:
    """Finds the raw payload by its size field."""
    for offset in range(8, len(sample) - 4, 8):
        size = recording.number("I", sample, offset)
        if size in IBS_PAYLOAD_SIZES:
            for family, model in ZEN_MODELS:
                yield "ibs", bytes([recording.big_endian, family, model]) + sample[offset + 4:offset + 4 + size]


def text_seeds(recording: Recording) -> Seeds:
    """Symbol lists and option values, made of the recording's addresses and names."""
    kallsyms, jit_map = b"", b""
    for kind, data in recording.records:
        if kind in (MMAP, MMAP2):
            start, size = struct.unpack_from(recording.order + "2Q", data, 16)
            name = data[40 if kind == MMAP else 72:].split(b"\0")[0].split(b"/")[-1]
            kallsyms += b"%016x T %s\n%016x d %s\t[m]\n" % (start, name, start + size, name)
            jit_map += b"%x %x %s\n" % (start, size, name)
    yield "symbol_list", kallsyms
    yield "symbol_list", jit_map
    for data in [data for kind, data in recording.records if kind == COMM][:1]:
        pid, name = recording.number("i", data, 8), data[16:].split(b"\0")[0]
        for option in OPTION_BYTES:
            yield "options", bytes([(pid + option) % 256, option]) + (name if pid % 2 else b"%d" % pid)


def seeds_of(recording: Recording) -> Seeds:
    excerpt = recording.excerpt()
    compressed = recording.record(COMPRESSED, zstd_frame(recording.stream()))
    for target in ("container", "import"):
        yield target, excerpt
        yield target, recording.pipe_header() + recording.stream()
    yield "container", recording.pipe_header() + compressed
    yield "container", zstd_frame(excerpt)
    yield "framing", b"\x20" + compressed
    yield "container", gzip.compress(excerpt, mtime=0)
    yield "framing", b"\x21" + recording.stream()
    yield "features", bytes([recording.big_endian]) + b"".join(
        struct.pack("<BH", number, len(section)) + section
        for number, section in recording.features() if len(section) <= LONGEST_PART)
    yield from record_seeds(recording)
    yield from text_seeds(recording)


def log_seed(damage: int) -> bytes:
    """Two threads that use the same addresses, with each kind of record."""
    def record(kind: int, delay: int, *words: int) -> bytes:
        return struct.pack(f"<{1 + len(words)}Q", kind << 44 | 1 << 32 | delay, *words)

    seed = struct.pack("<HBB", damage, damage and 4, 0)
    for thread in (1, 2):
        records = record(2, 0, thread) + record(3, 0, 2, 0x401000, 0x402000) + b"".join(
            record(kind, 10 * step, *words) for step, (kind, *words) in enumerate([
                (6, 0x1000, 0x4000), (4, 0x2000, 0x800), (8, 0x2000, 16), (8, 0x2010, 16), (9, 0x2000),
                (10, 0x2000, 0x100), (5, 0x2000), (7, 0x2000, 0x1000)])) + record(1, 0, 1 << 33) + record(4, 0, 64, 8)
        seed += struct.pack("<HH", 25 * thread, len(records) // 8) + records
    return seed


def write_seed(folder: Path, seed: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def main(folder: str, *paths: str) -> None:
    for code in FUNCTIONS:
        write_seed(Path(folder, "instructions"), bytes.fromhex(f"12 00 00 05 {' '.join(VARIABLES)} {code}"))
    for damage in (0, 8, 60, 200):
        write_seed(Path(folder, "allocation_log"), log_seed(damage))
    for target, seed in symbol_seeds():
        write_seed(Path(folder, target), seed)
    for path in paths:
        content = Path(path).read_bytes()
        is_plain = content.startswith((b"PERFILE2", b"2ELIFREP"))
        for target, seed in seeds_of(Recording(content)) if is_plain else [("container", content)]:
            write_seed(Path(folder, target), seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
