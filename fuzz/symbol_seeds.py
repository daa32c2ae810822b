"""Seeds for the targets that read what runtimes, linkers and tracefs write."""
import struct
from typing import Iterator

GO_1_2, GO_1_16, GO_1_20 = 0xfffffffb, 0xfffffffa, 0xfffffff1
TEXT = 0x401000


def jitdump(order: str, mark: int) -> bytes:
    """A function with two lines, which is then moved."""
    def entry(kind: int, body: bytes) -> bytes:
        return struct.pack(f"{order}IIQ", kind, 16 + len(body), 100 + kind) + body

    lines = b"".join(struct.pack(f"{order}QII", TEXT + at, at + 1, 0) + name
                     for at, name in [(0, b"a\0"), (4, b"\xff\0")])
    return (struct.pack(f"{order}6I2Q", 0x4a695444, 1, 40, 62, mark, 70, 5, 0)
            + entry(2, struct.pack(f"{order}2Q", TEXT, 2) + lines)
            + entry(0, struct.pack(f"{order}5Q", 0, TEXT, TEXT, 16, 1) + b"f\0" + bytes(16))
            + entry(1, struct.pack(f"{order}6Q", 0, TEXT + 32, TEXT, TEXT + 32, 16, 1)))


def go_table(magic: int) -> bytes:
    """One function of 16 bytes. Its parts lie at fixed places, so that all three layouts can point at them."""
    index, function, names, units, values = 0x50, 0x70, 0xa0, 0xb0, 0xc0
    if magic == GO_1_2:
        head = struct.pack("<4QI", 1, TEXT, function, TEXT + 16, units)
        fields = struct.pack("<Q8I", TEXT, names, 0, 0, 0, values + 1, values + 4, 0, 0)
        parts = {8: head, function: fields, units: struct.pack("<2I", 2, names + 7)}
    else:
        field, start = ("I", 0) if magic == GO_1_20 else ("Q", TEXT)
        words = [1, 1, *[TEXT][:magic == GO_1_20], names, units, names, values, index]
        parts = {8: struct.pack(f"<{len(words)}Q", *words), units: struct.pack("<2I", 7, 7),
                 index: struct.pack(f"<3{field}", start, function - index, start + 16),
                 function: struct.pack(f"<{field}8I", start, 0, 0, 0, 0, 1, 4, 0, 0)}
    table = bytearray(struct.pack("<IHBB", magic, 0, 1, 8).ljust(0xd0, b"\0"))
    for at, part in {**parts, names: b"main.f\0a.go\0", values: bytes([0, 4, 16, 0, 20, 8, 3, 8, 0])}.items():
        table[at:at + len(part)] = part
    return bytes(table)


def elf(sections: dict[str, bytes]) -> bytes:
    """One segment that holds the whole file, at address 0."""
    names = b"\0.shstrtab\0" + b"".join(name.encode() + b"\0" for name in sections)
    start, body, headers = 120, b"", bytes(64)
    for name, content in {".shstrtab": names, **sections}.items():
        at = start + len(body)
        kind = 3 if content is names else 1
        name_at = names.index(name.encode() + b"\0")
        headers += struct.pack("<IIQQQQIIQQ", name_at, kind, 2, at, at, len(content), 0, 0, 1, 0)
        body += content + bytes(-len(content) % 8)
    end = start + len(body)
    return (b"\x7fELF\2\1\1".ljust(16, b"\0")
            + struct.pack("<HHIQQQI6H", 3, 62, 1, 0, 64, end, 0, 64, 56, 1, 64, len(headers) // 64, 1)
            + struct.pack("<II6Q", 1, 5, 0, 0, 0, end, end, 8) + body + headers)


def tracing_data() -> bytes:
    fields = ["unsigned short common_type", "", "int pid", "char comm[4]", "__data_loc char[] path", "void * at[1]"]
    text = "name: probe\nID: 7\nformat:\n" + "".join(
        f"\tfield:{field};\toffset:{4 * at};\tsize:4;\tsigned:1;\n" if field else "\n"
        for at, field in enumerate(fields)) + '\nprint fmt: ""\n'
    return (b"\x17\x08Dtracing0.6\0\0\x08\0\x10\0\0header_page\0" + bytes(8) + b"header_event\0" + bytes(12)
            + struct.pack("<I6sIQ", 1, b"sched", 1, len(text)) + text.encode() + struct.pack("<2H", 8, 4) * 16)


def symbol_seeds() -> Iterator[tuple[str, bytes]]:
    for order, mark in [("<", 0), ("<", 0xdeadbeef), (">", 0)]:
        yield "jitdump", jitdump(order, mark)
    yield "tracepoints", tracing_data()
    for magic in (GO_1_2, GO_1_16, GO_1_20):
        yield "go_table", go_table(magic)
    rules = struct.pack("<II", 12, 0) + bytes([1, 0, 1, 0x78, 16, 0x0c, 7, 8]) + bytes(4)
    yield "linked_files", elf({".gnu_debugaltlink": b"../common\0" + bytes(range(20)), ".eh_frame": 2 * rules})
    yield "linked_files", elf({".go.buildinfo": b"Go", ".go.module": bytes(200),
                               ".data.rel.ro": bytes(8) + go_table(GO_1_20)})
    yield "linked_files", b"_D3app1S3getMxFPFiZvZi"
    yield "linked_files", b"_ZN3app14gr$uf6$$udf$en17h0123456789abcdefE"
