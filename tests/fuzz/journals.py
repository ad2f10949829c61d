"""Small journals and runtime events, written from docs/journal.md and the events' layouts."""

import struct

from traces.synthetic import method, pack, varint

HEADER = b"\x89TenureJ\r\n\x1a\1"
HEAP, MS = 0x10000, 1_000_000


def fields(*values):
    """Numbers as they are; texts and bytes after their length."""
    parts = (value.encode() if isinstance(value, str) else value for value in values)
    return b"".join(varint(part) if isinstance(part, int) else varint(len(part)) + part
                    for part in parts)


def record(kind, *values):
    return fields(kind, fields(*values))


def collection(number, generation, inside=(), background=False, size=8):
    """Ids, versions and payloads. Of the objects at HEAP, the first stays and the third moves."""
    def event(identity, version, form, *values):
        return identity, version, pack(form, values, size)

    ranges = [event(23, 0, "BPQQH", index, HEAP * (1 + index), 0x400, 0x8000, 9)
              for index in range(5)]
    history = [event(204, 3, "HPPPPPPIIIIIIPI" + "P" * 50, 9, *range(6), 1, 2, 30, 1 << 31, 0, heap,
                     0, 5, *range(50)) for heap in range(2)]
    return [
        event(35, 0, "IH", 1, 9), event(9, 1, "IIH", 1, number, 9), event(8, 1, "H", 9),
        event(1, 2, "IIIIHQ", number, generation, 1, background, 9, 0), *ranges,
        event(202, 0, "IHIQ", 0, 9, 1, 64), event(25, 0, "IH", 1, 9),
        event(21, 0, "IIHPQ", 0, 1, 9, HEAP, 32),
        event(22, 0, "IIHPPQ", 0, 1, 9, HEAP + 64, 2 * HEAP, 96), *inside, *ranges, *history,
        event(205, 4, "QiIIIIHIIIII" + "I" * 8, 0, 2, generation, 0, 1, 3, 9, 1, 30, 0, 0, 8,
              *range(8)),
        event(2, 1, "IIH", number, generation, 9),
        event(4, 2, "Q" * 10 + "IIIHQQ", *range(0, 1000, 100), 1, 2, 3, 9, 64, 0),
        event(7, 1, "H", 9), event(3, 1, "H", 9)]


def heap_dump(size=8):
    return [(identity, 0, pack(form, values, size)) for identity, form, values in [
        (15, "IH" + "QQIIBSIQ" * 2, [2, 9, 7, 1, 0, 0, 0x12, "Shop.List`1[A]", 1, 8,
                                     8, 1, 0, 8, 0x1d, "", 1, 7]),
        (16, "IIHPBIP", [0, 1, 9, HEAP, 2, 1, 5]),
        (17, "IIHPPP", [0, 1, 9, HEAP, 2 * HEAP, 5]),
        (38, "IQHQQQIS", [1, 1, 9, 5, HEAP, 7, 0, "cache"]),
        (18, "IIH" + "PQQQ" * 2, [0, 2, 9, HEAP, 32, 7, 2, 2 * HEAP, 96, 8, 0]),
        (19, "IIH" + "PI" * 2, [0, 2, 9, 2 * HEAP, 0, HEAP, 0])]]


def activity(size=8):
    return [(identity, version, pack(form, values, size)) for identity, version, form, values in [
        (187, 0, "H" * 10 + "IBSQQS", [9, 2, *range(8), 0, 0, "shop", 0, 0, "/lib/coreclr.so"]),
        (152, 1, "QQIISSH", [1, 2, 0, 0, "/app/Shop.dll", "", 9]),
        (154, 1, "QQQISH", [2, 3, 0, 0, "Shop, Version=1", 9]),
        (145, 1, "QQIISSSH", [0x5000, 1, 0, 8, "Shop.Cart", "Add", "void ()", 9]),
        (10, 4, "IIHQPSIPQ", [100000, 0, 9, 100000, 7, "Shop.Cart", 0, HEAP, 32]),
        (303, 0, "IHPSPQQ", [0, 9, 7, "Shop.Cart", HEAP, 32, 4]),
        (20, 0, "PPIQH", [HEAP, 7, 2, 64, 9]),
        (80, 1, "SSPIHH", ["System.Exception", "No", 0x5010, 1, 0, 9]),
        (81, 2, "BHPPQ", [0, 9, 1, HEAP, 5]), (91, 1, "BHd", [0, 9, 1e6]),
    ]] + [(143, 1, method(0x5000, "Add"))]


def story(size=8):
    """A blocking collection within a background one, and then a full one with a heap dump."""
    background = collection(1, 2, background=True, size=size)
    return [*activity(size), *background[:4], *background[-2:], *collection(2, 0, size=size),
            *background[-4:-2], *collection(3, 2, heap_dump(size), size=size)]


def decoder_input(flags, events):
    """See run_clr_events in readers.c."""
    return HEADER[:-1] + bytes([flags]) + b"".join(
        fields(identity, fields(version, 5, 300) + payload)
        for identity, version, payload in events)


def events(start_ms, items):
    return b"".join(record(21, start_ms * MS + 10000 * index, 5, 0, identity, version, 1, 2, data)
                    for index, (identity, version, data) in enumerate(items))


def opening(allocations=0, segment=()):
    return HEADER + b"".join([
        record(1, 77, "shop", "shop --open", 10 ** 15), record(4, allocations, 1, *segment),
        record(5, "runtime", "10.0"), record(10, 0, "Shop", "Shop.dll"), record(19, 1, bytes(16)),
        record(11, 1, 8, "Shop.Cart"), record(11, 1, 2, "Shop.Cart[]"),
        record(11, 1, 4, "System.String"), record(11, 1, 0, "System.EventHandler"),
        record(11, 1, 0, "System.Collections.Generic.List<Shop.Cart>"),
        record(12, 1, 0x06000001, "Shop.Program", "Main"),
        record(12, 1, 0x06000002, "Shop.Cart.<Add>d__1", "MoveNext"),
        record(13, 1, 1), record(13, 1, 2), record(13, 1, 1),
        record(14, 1, 2, 4), record(14, 2, 1, 0), record(14, 3, 3, 0),
        record(15, 5, 50), record(16, 50, "Main")])


def allocations(time_ms):
    return (record(15, 5, 50) + record(20, 5, fields(5, HEAP // 2, 1000 * time_ms, 0, 0, 0, 4, 40,
                                                     4, 4, 0, 4)) + record(6, (time_ms + 1) * MS))


def snapshot(number, time_ms, n_strings):
    def start(kind, jumps=False):
        return 4 * kind + 2 * jumps + 1

    objects = fields(start(1, True), HEAP // 4, 4, 8, 4, 8, start(5), 4, 90, start(4), 4, 15,
                     start(2), 320, 40, 300, 8, 23, 4, 110,
                     *[start(3), 4, 99, 1, "text"] * n_strings)
    layouts = [record(31, 1, 0, 32, fields(8, "items", 16, "changed")), record(31, 2, 1, 16, b""),
               record(31, 3, 2, 12, b""), record(31, 4, 0, 32, fields(8, "_target")),
               record(31, 5, 0, 32, fields(8, "_items"))]
    during = collection(number, 2)
    return b"".join([
        record(30, time_ms * MS), events(time_ms, during[:13]), *layouts, record(32, objects),
        record(33, fields(HEAP, 0, 0, 1, HEAP + 32, 2, 1, 0, HEAP + 64, 1, 0, 0)),
        record(34, fields(HEAP, "Shop.Program", "cart")), record(35, fields(HEAP, HEAP + 64)),
        events(time_ms, during[13:]), record(36, 9 * HEAP, 4096),
        record(37, (time_ms + 1) * MS, MS, 10 ** 8, 10 ** 7)])


def objects():
    return b"".join([
        opening(), record(26, 1, 5, 1, 1), record(25, 2, 5, 1, 2, 100, 50), allocations(1),
        record(28, 1), record(29, 2, 1), record(29, 1, 0),
        record(23, 3 * MS, 5, 1, 0x80), record(23, 3 * MS, 5, 2, 0x88),
        record(7, 4 * MS, "warm"), events(5, collection(1, 0)), record(24, 6 * MS, 5, 1, 0x80),
        record(22, 7 * MS, 5, 1, 4, HEAP), record(8, 8 * MS, 1), record(8, 9 * MS, 0),
        allocations(10), record(27, 5), record(3, 12 * MS)])


def snapshots():
    return opening() + allocations(1) + b"".join(
        snapshot(number, 3 * number, 2 * number) for number in (1, 2, 3)) + record(3, 20 * MS)


def calls():
    real = 2 * struct.unpack("<q", struct.pack("<d", 0.5))[0]
    return b"".join([
        opening(), record(40, 1, 0), record(42, 0, 0, "Shop.Crat*"), record(42, 1, 1, "assembly:A"),
        record(43, fields("Shop.Cart.Add", "assembly:Shop")),
        record(48, 2, 0x08, fields(0x0e, "name", 0x0d, "price", 0x02, "", 0x12, "cart", 3, "c")),
        record(44, 5, fields(1, 1, 1, 2, 1, 1, 2, 0)),
        record(47, MS, 5, 0, 0, 2, fields(4, "ab", real, 2, 130)),
        record(47, 2 * MS, 5, 1, 0, 2, fields(7)),
        record(45, 5, fields(2, 1, 500, 3, 2, 900, 1, 300, 2, 4, 100)), record(41, 3 * MS, 0),
        record(49, 1), record(46, 5), record(3, 4 * MS)])


def sampled():
    description = pack("ISQIII", [3, "Sold", 0, 0, 4, 2]) + pack("ISIS", [9, "Count", 18, "Name"])
    return b"".join([opening(1), record(17, "Shop"), record(18, 1, 3, 0, description),
                     record(21, 1, 5, 1, 3, 0, 0, 1, pack("IS", [2, "tea"])), events(1, story()),
                     record(3, 9 * MS)])


def segments():
    return b"".join([opening(), allocations(1), record(60, 3 * MS), opening(0, (2, 3 * MS)),
                     record(15, 5, 50, 1, HEAP, 3000), record(6, 3 * MS), allocations(4),
                     record(30, 6 * MS), record(61, 0), record(61, 1)])


def long_run():
    """Long enough to be cut into segments."""
    return calls()[:-len(record(3, 4 * MS))] + b"".join(
        allocations(2 * turn) * 3 + record(44, 5, fields(1, 1)) for turn in range(3, 24)
    ) + snapshot(1, 50, 1) + record(3, 60 * MS)


LEAKY_TYPES = ["System.Object[]", "Shop.Order", "System.Threading.TimerQueueTimer",
               "System.Reflection.LoaderAllocator", "Shop.Context", "System.Byte[]"]


def leaky_snapshot(number):
    """A heap in which each inspection has something to find. An object is a type and targets."""
    text, handler, items, array, order, timer, allocator, context, buffer = range(3, 12)
    heap = []

    def add(kind, *targets):
        heap.append((kind, targets))
        return len(heap) - 1

    def many(count, kind, make=None):
        return [add(kind, *([add(make)] if make else [])) for _ in range(count)]

    statics = [add(handler, add(array, *many(10, handler, order))), add(array, *many(8, text)),
               add(items, add(array, *many(20 * number, order))), add(buffer),
               add(array, *many(10, timer, order)), add(order, add(allocator)),
               add(context, add(text), add(order))]
    queued, pinned = many(100, 1), [*many(20, 1), statics[-1]]
    entries, start, size = b"", HEAP * 16, 0
    for index, (kind, targets) in enumerate(heap):
        entries += fields(4 * kind + 3, start // 4 if index == 0 else 2 * (HEAP * 4 - size) // 8)
        size = {text: 20_000, array: 824, buffer: 200_024, order: 20_000}.get(kind, 32)
        entries += fields(*{text: [size // 8, 7, 1, "same"], array: [800, 100, 0],
                            buffer: [200_000, 200_000, 199_000]}.get(kind, []))
        for place, (last, target) in enumerate(zip([index, *targets], targets)):
            step = (target - last) * HEAP // 2
            entries += fields(8 if kind == array and place == 0 else 4, 2 * abs(step) - (step < 0))

    def address(index):
        return start + index * HEAP * 4

    layouts = [(1, 0, 32, b""), (text, 2, 12, b""), (handler, 0, 32, fields(8, "_invocationList")),
               (items, 0, 32, fields(8, "_items")), (array, 1, 16, b""), (order, 0, 20_000, b""),
               (timer, 0, 32, b""), (allocator, 0, 32, b""), (buffer, 1, 16, b""),
               (context, 0, 32, fields(8, "_name", 16, "_unloadLock"))]
    return b"".join([
        record(30, number * MS), *(record(31, *layout) for layout in layouts), record(32, entries),
        record(33, b"".join(fields(address(index), 1, 0, 0) for index in queued)),
        record(33, b"".join(fields(address(index), 2, 1, 0) for index in pinned)),
        record(34, b"".join(fields(address(index), "Shop.Program", f"s{index}")
                            for index in statics)),
        record(37, number * MS + 1, 1, 10 ** 8, 10 ** 7)])


def leaks():
    return b"".join([opening(), *(record(11, 1, 2 * name.endswith("]"), name)
                                  for name in LEAKY_TYPES),
                     *map(leaky_snapshot, (1, 2, 3)), record(3, 4 * MS)])
