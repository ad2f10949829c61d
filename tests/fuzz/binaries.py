"""Small files of the binary formats that other tests have no writer for."""

import struct
import uuid
import zlib

from fuzz import journals
from traces import synthetic
from traces.synthetic import CLR, CLR_NAME, etl, etl_event, etl_kernel, pack

SERIALIZATION = b"\x14\0\0\0!FastSerialization.1"
SHOP = "11111111-2222-3333-4444-555555555555"


def counted(content):
    return struct.pack("<I", len(content)) + content


def begin_object(name, version, tag=b"\5"):
    return tag + tag + b"\1" + struct.pack("<II", version, 0) + counted(name) + b"\6"


def nettrace(version):
    """Version 3 is a netperf."""
    def row(key, time, payload):
        stack = struct.pack("<QQ", 0x5010, 0x5110)
        head = (struct.pack("<IIQ32x", key, 5, time) if version < 4 else
                struct.pack("<IIQQIIQ32x", key, time, 5, 5, 0, 1, time))
        body = head + counted(payload) + (counted(stack) if version < 4 else b"")
        return counted(body) + bytes(-len(body) % 4)

    def metadata(key, provider, event, event_version, fields=b"\0\0\0\0"):
        return row(0, 0, pack("ISISQII", [key, provider, event, "", 0, event_version, 4]) + fields)

    events = journals.activity() + journals.collection(1, 1)[:4]
    later = counted(pack("III", [1, 0, 19]) + pack("IS", [9, "Prices"]))
    kinds = [metadata(index + 1, CLR_NAME, *event[:2]) for index, event in enumerate(events)]
    kinds += [metadata(30, "Microsoft-DotNETCore-SampleProfiler", 0, 0),
              metadata(31, "Shop", 1, 0, pack("IIIISSIS", [2, 1, 1, 9, "Id", "Buyer", 18, "Name"]) +
                       later[:4] + b"\2" + later[4:])]
    rows = [row(index + 1, index + 1, event[2]) for index, event in enumerate(events)]
    rows += [row(30, 20, b"\2\0\0\0"), row(31, 21, pack("IS", [1, "tea"]))]
    head = b"" if version < 4 else struct.pack("<HHQQ", 20, 0, 0, 0)
    blocks = [(b"EventBlock", b"".join(kinds + rows))] if version < 4 else [
        (b"MetadataBlock", head + b"".join(kinds)),
        (b"StackBlock", struct.pack("<IIIQQ", 1, 1, 16, 0x5010, 0x5110)),
        (b"EventBlock", head + b"".join(rows)),
        (b"EventBlock", struct.pack("<HHQQ", 20, 1, 0, 0) + b"\xbf\x1e\1\5\0\5\1\x16" + bytes(32) +
         b"\4\1\0\0\0"),
        (b"SPBlock", struct.pack("<QIQI", 30, 1, 5, 40))]
    out = (b"" if version < 4 else b"Nettrace") + SERIALIZATION + begin_object(b"Trace", version)
    out += bytes(16) + struct.pack("<QQIIII", 0, 1000, 8, 77, 1, 1000) + b"\6"
    for name, content in blocks:
        out += begin_object(name, 2) + struct.pack("<I", len(content))
        out += bytes(-len(out) % 4) + content + b"\6"
    return out + b"\1"


def gcdump(version):
    def begin(name, number):
        return begin_object(name, number, b"\4")

    types = [(b"UNDEFINED", 0), (b"[.NET Roots]", 0), (b"[static var Shop.Cart.all]", 0),
             (b"Shop.Cart", 24), (b"Shop.Cart+Line<,> (Bytes > 1K)", -1)]
    nodes = [b"\2\2\1\2", b"\4\1\1", b"\6\2\1\2", b"\x09\x88\0\1\x7f", b"\0\0"]
    offsets = [len(b"".join(nodes[:index])) for index in range(len(nodes))]
    out = SERIALIZATION + begin(b"GCHeapDump", version) + begin(b"Graphs.MemoryGraph", 1)
    out += struct.pack("<QII", 0, 0, len(types))
    out += b"".join(counted(name) + struct.pack("<i", size) + counted(b"Shop")
                    for name, size in types)
    out += struct.pack("<6I", 5, *offsets) + counted(b"".join(nodes))
    out += struct.pack("<I5Q", 5, 0, 0, 0x1000, 0x1018, 0) + b"\x08\1\6"
    if version > 8:
        out += b"\1" + struct.pack("<ff", 1, 1) + b"\1" + begin(b"DotNetHeapInfo", 0)
        out += struct.pack("<QI", 0, 1) + begin(b"GCHeapDumpSegment", 1)
        out += struct.pack("<7Q", 0x1000, 0x2000, 0x2000, 0x1018, 0, 0, 0) + b"\6\6"
    else:
        out += bytes(25)
    return (out + counted(b"log") + bytes(8) + counted(b"host") + counted(b"shop") +
            struct.pack("<IQQI", 77, 1, 1 << 20, 0) + b"\x0c\0\0\0\0\1\x0d" +
            counted(b"dotnet-gcdump") + b"\6")


def tight(trace):
    """An ETL file without the spare room in its buffers."""
    buffers = [trace[start:start + 4096] for start in range(0, len(trace), 4096)]
    return b"".join(part[48:52] + part[4:struct.unpack_from("<I", part, 48)[0]] for part in buffers)


def xpress(content):
    """All literals, and then one match."""
    content += bytes(-len(content) % 32)
    return b"".join(bytes(4) + content[start:start + 32]
                    for start in range(0, len(content), 32)) + b"\xff\xff\xff\xff\x07\0\x0f\x20"


def etl_compressed():
    whole = tight(synthetic.etl_runtime())
    start = struct.unpack_from("<I", whole)[0]
    last = whole[start:start + struct.unpack_from("<I", whole, start)[0]]
    packed = xpress(last[72:])
    return (whole[:start] + struct.pack("<I", 72 + len(packed)) + last[4:52] + b"\x40" +
            last[53:72] + packed)


def etl_described():
    """Events that a manifest, TraceLogging and a merged description each explain."""
    def item(kind, more, content):
        return struct.pack("<4H", 0, kind, more, len(content)) + content + bytes(-len(content) % 8)

    manifest = (f'<provider name="Shop" guid="{{{SHOP}}}"><event value="1" version="0" task="Sell"'
                ' opcode="win:Start" template="t"/><template tid="t"><data name="N" inType='
                '"win:UInt8"/><data name="B" inType="win:Binary" length="N"/></template>'
                '</provider>')
    logged = etl_event(SHOP, 2, 0, 3, item(12, 1, b"\7\0Shop\0") + item(6, 1, bytes(16)) + item(
        11, 0, b"\0\0\0Sold\0Who\0\x98\1Name\0\2Ids\0\x44Two\0\xa4\2\2\0") + b"a\0\1\0\7EU", 8)
    info = (uuid.UUID(SHOP).bytes_le + bytes(16) + struct.pack("<H18xI12xII28xI4x", 3, 160, 160,
                                                               160, 1) +
            struct.pack("<IIHH4xHH4x", 1, 160, 1, 1, 1, 0) +
            struct.pack("<IIHH4xHH4x", 0, 160, 1, 0, 1, 2) + pack("S", ["Name"]))
    classic = struct.pack("<HBBBBHIIQI20x", 48 + len(info), 0x14, 0xc0, 32, 0, 0, 5, 77, 1,
                          0xbbccf6c1)
    return tight(etl([[
        etl_event(SHOP, 0xfffe, 1, 1, b"\1\1\0\x5b\1\0\0\0" + manifest.encode(), 8),
        etl_event(SHOP, 1, 0, 2, b"\2ab", 8), logged[:4] + b"\1" + logged[5:], classic + info,
        etl_event(SHOP, 3, 0, 4, b"a\0b\0", 8),
        etl_kernel(0x140a, 2, 1, pack("QQI", [0x5000, 0x1000, 77]) + bytes(36) + b"a\0\0\0"),
        *(etl_event(CLR, *event[:2], 5, event[2], 4) for event in journals.activity(4))]]))


def metadata(streams):
    names = [name + bytes(4 - len(name) % 4) for name in streams]
    offset, heads = 24 + sum(8 + len(name) for name in names), b""
    for name, content in zip(names, streams.values()):
        heads += struct.pack("<II", offset, len(content)) + name
        offset += len(content)
    return (b"BSJB" + bytes(8) + counted(b"v1\0\0") + struct.pack("<HH", 0, len(streams)) + heads +
            b"".join(streams.values()))


def pdb():
    blobs = b"\0" + b"\4a.cs" + b"\3/\0\1" + b"\x14" + bytes(20)
    points = b"\0" + b"\0\1\2\x80\x90\5" + b"\3\0\0" + b"\0\1" + b"\2\1\2\x7f\1"
    return metadata({
        b"#Pdb": b"\1" * 32, b"#GUID": uuid.UUID("ff1816ec-aa5e-4d10-87f7-6f4963833460").bytes_le,
        b"#Blob": blobs + bytes([len(points)]) + points,
        b"#~": struct.pack("<8xQ8xII8H", 3 << 0x30, 1, 2, 6, 1, 10, 1, 1, len(blobs), 0, 0)})


def assembly():
    deflater = zlib.compressobj(0, wbits=-15)
    parts = [metadata({b"#GUID": bytes(16), b"#~": struct.pack("<8xQ8xI3H", 1, 1, 0, 0, 1)}),
             b"RSDS" + bytes(20) + b"/src/Shop.pdb\0",
             b"MPDB" + struct.pack("<I", len(pdb())) + deflater.compress(pdb()) + deflater.flush()]
    starts = [424 + len(b"".join(parts[:index])) for index in range(3)]
    return (b"MZ" + struct.pack("<58xI", 64) + b"PE\0\0" + struct.pack("<2xH12xH2x", 1, 224) +
            struct.pack("<H142xII56xII8x", 0x10b, 368, 56, 352, 16) +
            struct.pack("<12xIII16x", 0, 4096, 0) + struct.pack("<8xII", starts[0], len(parts[0])) +
            struct.pack("<10xHII4xI", 0x504d, 2, len(parts[1]), starts[1]) +
            struct.pack("<10xHII4xI", 0, 17, len(parts[2]), starts[2]) + b"".join(parts))
