"""Synthetic traces, written from the formats' descriptions, for what no runtime here can make.

Each tells the same story: process 77 has a collection of generation 1 whose pause runs from 10 to
14 ms, after an allocation tick."""

import struct
import uuid

CLR = "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4"
RUNDOWN = "a669021c-c450-4609-a035-5af59af4df18"
CLR_NAME = "Microsoft-Windows-DotNETRuntime"
PID, TID = 77, 78
STATS = [*(f"{what}{generation}" for generation in range(4)
           for what in ("GenerationSize", "TotalPromotedSize")), "FinalizationPromotedSize",
         "FinalizationPromotedCount", "PinnedObjectCount", "SinkBlockCount", "GCHandleCount"]
TYPE = "Shop.Cart+Line`2[System.String,System.Int32[]][]"

# Milliseconds, id, version, the payload's struct format (S is text, P a pointer), and its fields.
STORY = [
    (5, 10, 3, "IIHQPSIP", dict(AllocationAmount=100000, AllocationKind=0, ClrInstanceID=9,
                                AllocationAmount64=100000, TypeID=0x7000, TypeName=TYPE,
                                HeapIndex=0, Address=0x9000)),
    (10, 9, 1, "IIH", dict(Reason=1, Count=0, ClrInstanceID=9)),
    (11, 8, 1, "H", dict(ClrInstanceID=9)),
    (11, 1, 1, "IIIIH", dict(Count=1, Depth=1, Reason=1, Type=0, ClrInstanceID=9)),
    (13, 2, 1, "IIH", dict(Count=1, Depth=1, ClrInstanceID=9)),
    (13, 4, 1, "Q" * 10 + "IIIH", {**dict(zip(STATS, [24, 1000, 2000, 300, 4000, 0, 8000, 0, 0, 0,
                                                      2, 0, 30])), "ClrInstanceID": 9}),
    (14, 3, 1, "H", dict(ClrInstanceID=9)),
]
COLLECTION = {"number": 1, "generation": 1, "background": False, "reason": "induced",
              "start_ms": 11, "pause_ms": 4, "before_bytes": None, "after_bytes": 14024,
              "promoted_bytes": 1300}


def pack(form, values, pointer_size=8):
    return b"".join((value + "\0").encode("utf-16-le") if code == "S" else
                    struct.pack("<" + {"P": "IQ"[pointer_size // 8]}.get(code, code), value)
                    for code, value in zip(form, values))


def method(start, name):
    return pack("QQQIIISSSH", [start, 1, start, 0x100, 0, 8, "Shop.Cart", name, "void ()", 9])


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def sized(content):
    return struct.pack("<H", len(content)) + content


def text(value):
    return varint(len(value.encode())) + value.encode()


def nettrace_6(first_sequence=1):
    """With the story's events in one compressed block, and a Linux process's in a plain one."""
    def block(kind, content):
        return struct.pack("<I", kind << 24 | len(content)) + content

    def metadata(key, provider, event, name, version=0, fields=()):
        return sized(varint(key) + text(provider) + varint(event) + text(name) +
                     struct.pack("<H", len(fields)) + b"".join(map(sized, fields)) +
                     sized(b"\3" + bytes(8) + b"\6" + text("a") + text("b") + bytes([9, version])))

    def plain(key, sequence, stack, time, payload):
        row = struct.pack("<IIQQIIQII", key, sequence, 2, 2, 0, stack, time, 0, len(payload))
        return struct.pack("<I", len(row + payload)) + row + payload

    kinds = [metadata(index + 1, CLR_NAME, event, "", version)
             for index, (_, event, version, _, _) in enumerate(STORY)]
    kinds += [metadata(20, CLR_NAME + "Rundown", 144, "", 1),
              metadata(21, "Universal.Events", 1, "cpu", fields=[text("Value") + b"\x15"]),
              metadata(22, "Universal.System", 2, "ProcessSymbol"),
              metadata(23, "Shop", 3, "Sold", fields=[
                  text("Prices") + b"\x13\x14", text("Code") + b"\x16\x17\2\0",
                  text("Buyer") + b"\1\1\0" + sized(text("Is new") + b"\x1a")])]
    rows, last = b"", 0
    events = [(index + 1, time, pack(form, fields.values()))
              for index, (time, _, _, form, fields) in enumerate(STORY)]
    for key, time, payload in [*events, (20, 15, method(0x5000, "Add"))]:
        rows += (bytes([0x8f if key == 1 else 0x99]) + varint(key) +
                 (varint(first_sequence - 1) + b"\1\0\1\1" if key == 1 else b"\0") +
                 varint(time - last) + (b"" if key == 1 else b"\0") +
                 varint(len(payload)) + payload)
        last = time
    other = (plain(21, 1, 2, 3, b"\1") + plain(23, 2, 0, 4, b"\2\0\3\4EU\1") +
             plain(22, 3, 0, 5, b"\1\1" + varint(0x6000) + varint(0x6100) + sized(b"memcpy")))
    return b"Nettrace" + struct.pack("<III", 0, 6, 0) + b"".join([
        block(1, bytes(16) + struct.pack("<QQII", 0, 1000, 8, 0)),
        block(3, b"\0\0" + b"".join(kinds)),
        block(6, sized(b"\1\2" + varint(PID) + b"\3" + varint(TID) + b"\1" + text("Main")) +
              sized(b"\2\2" + varint(500) + b"\3" + varint(501))),
        block(5, struct.pack("<IIIQIQ", 1, 2, 8, 0x5010, 8, 0x6010)),
        block(99, b"a later kind of block"),
        block(2, struct.pack("<HHQQ", 20, 1, 0, 0) + rows),
        block(2, struct.pack("<HHQQ", 20, 0, 0, 0) + other),
        block(0, b"")])


def etl_event(guid, event, version, time_ms, payload, pointer_size):
    return struct.pack("<HBBIIIQ16sHB37x", 80 + len(payload), 0x12 + pointer_size // 8, 0xc0, 0,
                       TID, PID, time_ms, uuid.UUID(guid).bytes_le, event, version) + payload


def etl_kernel(event, version, time_ms, payload):
    return struct.pack("<HBBHHIIQ8x", version, 2, 0xc0, 32 + len(payload), event, 0, 0,
                       time_ms) + payload


def etl(buffers, events_lost=0):
    """A file of the buffers' records, after its header. A tick is a millisecond."""
    def buffer(records):
        body = b"".join(record + bytes(-len(record) % 8) for record in records)
        return (struct.pack("<I44xI20x", 4096, 72 + len(body)) + body).ljust(4096, b"\xff")

    header = struct.pack("<36xI8xI4x192x8xQQII", len(buffers) + 1, events_lost, 1000, 1, 1, 0)
    return b"".join(map(buffer, [[etl_kernel(0, 2, 0, header)], *buffers]))


def etl_runtime(pointer_size=8, events_lost=0):
    """The story across two processors' buffers, the later one first, with the runtime's stack."""
    records = [etl_event(CLR, event, version, time, pack(form, fields.values(), pointer_size),
                         pointer_size) for time, event, version, form, fields in STORY]
    stack = etl_event(CLR, 82, 0, 6, pack("HHIPP", [9, 0, 2, 0x5010, 0x5110], pointer_size),
                      pointer_size)
    return etl([records[4:], [records[0], stack, *records[1:4]]], events_lost)


def etl_rundown():
    return etl([[etl_event(RUNDOWN, 144, 1, 20, method(start, name), 8)
                 for start, name in [(0x5000, "Add"), (0x5100, "Fill")]]])


def etl_samples():
    """Three samples in Add, called by Fill, whose stacks come whole, by key, and not at all."""
    process = struct.pack("<QIIII8xI4x", 0, PID, 0, 0, 0, 0)[:32] + bytes(8) + b"shop.exe\0\0\0"
    samples = [etl_kernel(0x0f2e, 2, time, pack("QIH", [0x5010, TID, 1])) for time in (2, 3, 4)]
    return etl([[etl_kernel(0x0303, 4, 1, process),
                 etl_kernel(0x0503, 3, 1, pack("II", [PID, TID])),
                 etl_kernel(0x0303, 4, 1, process.replace(bytes([PID]), b"\5", 1)), *samples],
                [etl_kernel(0x1820, 2, 7, pack("QIIQQ", [2, PID, TID, 0x5010, 0x5110])),
                 etl_kernel(0x1826, 2, 7, pack("QIIQ", [3, PID, TID, 42])),
                 etl_kernel(0x1824, 2, 9, pack("QQQ", [42, 0x5010, 0x5110]))]])


def etl_scattered_stacks():
    """Samples in Add with stacks in their own buffer, at their very time in the next, and by a key
    that stands for Add and then for Fill. The runtime's tick has its stack in the next buffer."""
    def sample(time):
        return etl_kernel(0x0f2e, 2, time, pack("QIH", [0x9999, TID, 1]))

    def stack(time):
        return etl_kernel(0x1820, 2, time, pack("QIIQ", [time, PID, TID, 0x5010]))

    def keyed(time):
        return sample(time), etl_kernel(0x1826, 2, time, pack("QIIQ", [time, PID, TID, 42]))

    _, event, version, form, fields = STORY[0]
    return etl([[etl_kernel(0x0503, 3, 1, pack("II", [PID, TID])), sample(2), stack(2),
                 etl_event(CLR, event, version, 3, pack(form, fields.values()), 8), sample(4)],
                [stack(4), etl_event(CLR, 82, 0, 4, pack("HHIP", [9, 0, 1, 0x5110]), 8),
                 *keyed(5), etl_kernel(0x1823, 2, 6, pack("QQ", [42, 0x5010])), *keyed(7)],
                [etl_kernel(0x1824, 2, 9, pack("QQ", [42, 0x5110]))]])


def tracerpt_csv(events_lost=0):
    lines = ["  Event Name,  Type,  Event ID,  Version,  Channel,  Level,  Opcode,  Task,  Keyword,"
             "  PID,  TID,  Processor Number,  Instance ID,  Parent Instance ID,  Activity ID,"
             "  Related Activity ID,  Clock-Time,  Kernel(ms),  User(ms),  User Data"]
    rows = [("EventTrace", "Header", 0, 2, 0,
             [8192, 1, 1, 8, 0, 1, 0, "0x0", 2, 1, 8, events_lost])]
    for time, event, version, _, fields in STORY:
        words = {"Reason": "Induced ", "Type": "NonConcurrentGC "} if event == 1 else {}
        cells = [f'"{value}"' if isinstance(value, str) else value
                 for value in {**fields, **words}.values()]
        rows.append((CLR_NAME, "Info", event, version, time, cells))
    for provider, kind, event, version, time, values in rows:
        lines.append(",  ".join(map(str, [
            provider, kind, event, version, 0, 4, 0, 1, "0x1", f"0x{PID:08X}", f"0x{TID:08X}", 0,
            "", "", "{00000000-0000-0000-0000-000000000000}", "", 132527599735378309 + time * 10000,
            15, 0, *values])))
    return "\r\n".join(lines) + "\r\n"


def tracerpt_xml():
    def element(provider, event, version, time, data):
        return (f'<Event xmlns="http://schemas.microsoft.com/win/2004/08/events/event"><System>'
                f'<Provider Guid="{{{provider}}}"/><EventID>{event}</EventID><Version>{version}'
                f'</Version><TimeCreated SystemTime="2020-12-18T10:12:53.{time:03}830900+01:00"/>'
                f'<Execution ProcessID="{PID}" ThreadID="{TID}"/></System>{data}</Event>\n')

    events = [element("9e814aad-3204-11d2-9a82-006008a86939", 0, 2, 0,
                      '<EventData><Data Name="EventsLost">  0</Data></EventData>')]
    for time, event, version, _, fields in STORY:
        values = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
        events.append(element(CLR, event, version, time,
                              f'<UserData><Any xmlns="myNs">{values}</Any></UserData>'))
    return f"<Events>\n{''.join(events)}</Events>\n"
