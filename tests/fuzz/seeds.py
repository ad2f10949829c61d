"""Each fuzz target, and the inputs that it starts from."""

import contextlib
import gzip
import io
import lzma
import os
import sqlite3
import struct
import tarfile
import zipfile
from pathlib import Path

from clrlog import logs
from fuzz import binaries, journals, links
from fuzz.binaries import counted, tight
from support.tenure import BUILD, tenure
from traces import synthetic

FOUND = Path(__file__).with_name("found")
PROGRAMS = {
    "readers": "journal segments clr-log gcdump nettrace etl xpress clr-events event-payload "
               "tracerpt-xml tracerpt-csv vsperf cvtrace archive pdb assembly block",
    "recordings": "store import selection budgets source-file function-name switches",
    "collector": "options diagnostics control-reply process link",
    "server": "link-far",
    "session": "link-near",
    "profiler": "control-command settings il signature",
}
TARGETS = {target: BUILD / f"tests/fuzz/fuzz-{program}"
           for program, targets in PROGRAMS.items() for target in targets.split()}

TABLES = [
    'Level,Function Name,Number of Calls,Elapsed Inclusive Time (msec),Elapsed Exclusive Time '
    '(msec),Module Name\n0,Shop.exe,0,"3,500.25",0,\n1,Shop.Program.Main(),1,3500.25,1e3,Shop.exe\n'
    '2,"Shop.Cart..ctor(int32,string)",12,2500.25,2500.25,Shop.exe\nTotal,,1,2,3\n',
    "sep=;\r\nType;Function Name;Inclusive Samples;Exclusive Samples;Inclusive Samples %\r\n"
    "Root;main;1.200;200;100,00\r\nCaller;start;1.200;0;100,00\r\nCallee;A.B();1.000;1.000;8,3\r\n",
    "Title\n\nClass Name\tInstances\tTotal Bytes Allocated\tGen 0 Instances Collected\t"
    "Instances Alive At End\nShop.Cart\t1 000\t24 000\t900\t100\n",
    "Function Name,Inclusive Allocations,Exclusive Allocations,Inclusive Bytes,Exclusive Bytes\n"
    "A.B(),3,2,72,48\n",
]
INDEX = ("<ConcurrencyTrace><Pid>77</Pid><EtwSourceFileNames><EtwSourceFile>C:\\T\\KERNEL.etl"
         "</EtwSourceFile></EtwSourceFileNames></ConcurrencyTrace>")
LAYOUTS = [
    b"N:u8 A[N]:{ B:i16 C[]:c8 D[2]:f32 } E:s16 F:guid G:ptr\0\1\2\0\2\0ab" + bytes(40),
    b"A:uv B:iv C:n8 D:n16 E:filetime F:systemtime G:b32 H:sid I:f64 J:s8 K[3]:c16 L:x32\0\1\3"
    b"\1\0a\2\0b\0" + b"\1" * 90, b"\0abc"]


def archives():
    def zipped(method, *members):
        with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
            for index, member in enumerate(members):
                archive.writestr(zipfile.ZipInfo(f"a/{index}.etl"), member, method)
        return out.getvalue()

    log = logs.text("! 7 0x1000 2\n").encode()
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("a.log")).size = len(log)
        archive.addfile(member, io.BytesIO(log))
    return [zipped(zipfile.ZIP_STORED, tight(synthetic.etl_rundown()), b"notes"),
            zipped(zipfile.ZIP_DEFLATED, log, journals.calls()), gzip.compress(log, 0, mtime=0),
            gzip.compress(tar.getvalue(), mtime=0)]


def in_both_encodings(*texts):
    return [*texts, texts[0].encode("utf-16")]


def files():
    return {
        "journal": [journals.objects(), journals.snapshots(), journals.calls(), journals.sampled(),
                    journals.segments(), journals.opening(0, (2, 5)) + journals.allocations(1)],
        "clr-log": [logs.text(logs.WHOLE), logs.text(
            "a 0x1000 2\nr 0x1000\no 0x1000 1 16\ns 0x10 2\nu 0x1000 0x2000 16\ng 1 0 0\n")],
        "gcdump": [binaries.gcdump(10), binaries.gcdump(7)],
        "nettrace": [synthetic.nettrace_6(), binaries.nettrace(4), binaries.nettrace(3)],
        "etl": [*map(tight, [synthetic.etl_runtime(), synthetic.etl_runtime(4),
                             synthetic.etl_samples(), synthetic.etl_rundown()]),
                binaries.etl_compressed(), binaries.etl_described()],
        "tracerpt-xml": in_both_encodings(synthetic.tracerpt_xml()),
        "tracerpt-csv": in_both_encodings(synthetic.tracerpt_csv()),
        "vsperf": in_both_encodings(*TABLES),
    }


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def store(content, folder, figure=None):
    """A .tenure file with small pages, whose functions have a source file. Every size, time and
    count in its short tables may be made one expression."""
    (folder / "source").write_bytes(as_bytes(content))
    tenure("import", folder / "source", "-o", folder / "made.tenure", "--force")
    with contextlib.closing(sqlite3.connect(folder / "made.tenure")) as database:
        for table, column in database.execute(
                "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c"
                " WHERE t.type = 'table' AND ? NOT NULL", [figure]).fetchall():
            if column.endswith(("bytes", "_ns", "objects", "handles", "heaps", "line")):
                database.execute(f"UPDATE OR IGNORE {table} SET {column} = {figure}".format(column))
        database.executescript("""
            INSERT INTO source_files VALUES (1, 1, '/src/Shop.cs', NULL);
            INSERT INTO function_lines VALUES (1, 1, 1, 1, 2), (1, 2, 1, 1, 2), (1, 3, 1, 1, 2);
            PRAGMA page_size = 512; VACUUM""")
    return (folder / "made.tenure").read_bytes()


def reply(command, payload):
    return b"DOTNET_IPC_V1\0" + struct.pack("<HBBH", 20 + len(payload), 0xff, command, 0) + payload


def for_target(target, folder):
    if target in (readable := files()):
        return readable[target]
    if target == "store":
        return [store(content, folder) for content in [
            *readable["journal"][:4], *(readable[name][0] for name in ("clr-log", "gcdump")),
            readable["nettrace"][1], journals.leaks(), *TABLES[:3]]] + [
            store(content, folder, figure) for content in readable["journal"][1:4:2]
            for figure in ["9223372036854775807", "iif({} & 8, 1, -1) * 9223372036854775807"]]
    version = b"".join(struct.pack("<I", len(text) + 1) + synthetic.pack("S", [text])
                       for text in ["shop", "Linux", "x64", "Shop", "10.0.1+abc"])
    return {
        "import": [content for contents in readable.values() for content in contents],
        "segments": [journals.long_run()],
        "xpress": [b"\x80\0" + binaries.xpress(b"abc"),
                   b"\0\2\xff\xff\xff\x5fa\7\0\x0f\xff\x29\1"],
        "clr-events": [journals.decoder_input(7, journals.story()),
                       journals.decoder_input(14, journals.story(4)),
                       journals.decoder_input(5, [*journals.collection(1, 2, [
                           (identity, 1, b"") for identity in (1000, 1001, 1002)])])],
        "event-payload": LAYOUTS,
        "cvtrace": in_both_encodings(INDEX),
        "archive": archives(),
        "block": [b"\4\0\x81" + counted(b"ab") + b"\x42\2\0\0\0" +
                  b"".join(map(counted, [b"\1\3", b"\0", b"cd", b"e"]))],
        "pdb": [binaries.pdb()],
        "assembly": [binaries.assembly()],
        "selection": ["Blive\nC1.5ms\nDwarm\nE24\nF85 kB", "G1ms\nH2 s\nKgen2\nL5\nM2\nRfreed",
                      "I0x10000\nJ0x20000\nN1\nO1\nP0x10000\nQyes",
                      "SShop.*\nS!*[]\nTassembly:Shop", "SShop.Crat\nTMian"],
        "budgets": ["Atype:Shop.*=5MB\nBmethod:Main=+10%\nC+1 kB", "D0\nEgen:2=3\nF1.5ms\nG+2s"],
        "options": [
            "run\t--settings\ta\t-o\tb\t--include=A.*\t--duration\t1.5m\t--\tshop\0\ufeff# Note\n"
            "calls = yes\r\n--allocations 'sampled'\nsnapshot-every=2s\nmax-size 10MB\nexclude=B",
            "attach\t7\t--provider\tShop:0x1f:verbose,Microsoft-Windows-DotNETRuntime:gc+jit:4"
            '\t--provider-file\ta\0"Shop" 0xff 5\n{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4} (GC,Jit)',
            "control\t7\tcalls\ton", "ps\t--format\tjson", "snapshot\t7\t-f", "env\t--help"],
        "diagnostics": [reply(0, bytes(24) + version), reply(0xff, b"\x85\x13\x13\x80"),
                        "Shöp𝄞:0x1f:5,Microsoft-Windows-DotNETRuntime:0x1:4"],
        "control-reply": ["ok pid=7 recording=1 paused=0 allocations=1 calls=2 heap_bytes=9\n",
                          "ok snapshot=2 pause_ns=3 objects=5\n", "error busy No.\n"],
        "process": [b"7 (shop\xc2\x9b) S" + b" 1" * 20 +
                    b"\nName:\tshop\nUid:\t0\t0\nNSpid:\t7\t1\n"
                    b"Threads:\t9\n/Microsoft.NETCore.App/10.0.1/libcoreclr.so\n/dotnet\0exec\0"
                    b"Shop.dll\0TMPDIR=a\0DOTNET_EnableDiagnostics_IPC=0\0"],
        "link": links.cargoes(),
        "link-far": links.requests(),
        "link-near": links.answers() if target == "link-near" else [],
        "settings": ["TENURE_INCLUDE=Shop.*;assembly:Sh?p;A<T>.B\nTENURE_EXCLUDE=*.Add\nShop\n"
                     "Shop.Cart.Add",
                     "TENURE_PROVIDERS=Shöp𝄞:1f:4,Microsoft-Windows-DotNETRuntime:1"],
        "source-file": in_both_encodings("class Ä {\r\n}\u2028\r", "\ufeffa\x85b"),
        "function-name": ["A.<>c.<<Run>b__0_1>d\nMoveNext", "A.<I-Load>d__3<T>\nMoveNext",
                          "A\n<<Main>$>g__Local|0_0", "A.<>c__DisplayClass0_0\n.ctor"],
        "switches": ["-s\n/L\na.log\n-t\none\ntwo\n-w", "-na\n-o\na\n-p\nshop\n-a"],
        "control-command": ["record TENURE_PAUSED=1\tTENURE_MAX_BYTES=9\tTENURE_OUTPUT=a\n",
                            "mark a\n", "calls on\n", "allocations off\n", "status\n"],
        "il": [b"\x1a\x02\x2c\x01\x00\x17\x2a", b"\x22\xfe\x14\x28\1\0\0\6\x2a",
               struct.pack("<HHII", 0x301b, 2, 16, 1) +
               b"\x16\x45\1\0\0\0\0\0\0\0\xde\3\x26\xde\0\x2a" +
               struct.pack("<BB2xHHBHBI", 1, 16, 0, 10, 2, 12, 3, 1)],
        "signature": [b"\x16\x30\1\3\x20\5\x15\x12\x81\1\1\x0e\x14\x08\2\1\3\1\0"
                      b"\x1b\0\0\1\x07\1\x08",
                      b"\4\0\1\1\x08"],
    }[target]


def write(target, folder, n_choices=1):
    """Its seeds, and the inputs with which it once found a fault, as files in `folder`. Each
    recording comes with `n_choices` of what to ask of it: see store-mutator.h."""
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    for index, content in enumerate(for_target(target, folder)):
        (folder / "seeds" / str(index)).write_bytes(as_bytes(content))
        for choice in range(1, n_choices if target == "store" else 0):
            (folder / "seeds" / f"{index}-{choice}").write_bytes(
                content[:72] + bytes([index, choice, 0, 0]) + content[76:])
    for found in FOUND.glob(f"{target}/*.xz"):
        (folder / "seeds" / found.stem).write_bytes(lzma.decompress(found.read_bytes()))
    return folder / "seeds"


def prepare(target, folder):
    """Makes `folder` fit for the target to run in, and returns the variables that it needs."""
    (folder / "kernel.etl").write_bytes(tight(synthetic.etl_samples()))
    if target in ("selection", "budgets"):
        store(journals.objects()[:-6] + journals.snapshot(2, 14, 2) + journals.snapshot(3, 18, 3),
              folder)
    return {**os.environ, "TENURE_FUZZ_TARGET": target, "TMPDIR": str(folder),
            "TENURE_FUZZ_RECORDING": str(folder / "made.tenure"), "G_SLICE": "always-malloc"}
