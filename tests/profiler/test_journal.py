"""Journals that are cut, damaged, or from a later release."""

import ctypes
import random
import subprocess
import sys

import pytest

from profiler import subject
from support.tenure import failure, report, tenure

HEADER_SIZE = 12


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    journal = tmp_path_factory.mktemp("whole") / "journal"
    subject.run(subject.command("Target"), output=journal, snapshot_at_exit=1,
                input="allocate 50000\ncollect\ngrow 2000\nallocate 50000\n")
    return journal.read_bytes()


def test_a_cut_journal_opens_up_to_the_cut(whole, journal):
    cuts = {8, HEADER_SIZE, 20, len(whole) - 1, *random.Random(1).sample(range(8, len(whole)), 30)}
    seen = []
    for cut in [*sorted(cuts), len(whole)]:
        journal.write_bytes(whole[:cut])
        summary = report("summary", journal)
        assert summary["complete"] == (cut == len(whole))
        seen.append(summary["allocated_objects"] or 0)
    assert seen == sorted(seen) and len(set(seen)) > 5
    assert seen[-2] == seen[-1] > 102_000


def test_damage_never_crashes(whole, journal):
    generator = random.Random(2)
    noticed = 0
    for _ in range(60):
        damaged = bytearray(whole)
        for _ in range(3):
            at = generator.randrange(HEADER_SIZE, len(whole))
            damaged[at:at + 4] = generator.randbytes(4)
        journal.write_bytes(damaged)
        noticed += not report("summary", journal)["complete"]
    assert noticed > 20


def test_later_additions_are_skipped_and_a_later_version_refused(whole, journal):
    unknown_record = b"\x7f\x03abc"
    kind, length, start = whole[HEADER_SIZE], whole[HEADER_SIZE + 1], HEADER_SIZE + 2
    if length & 0x80:
        length, start = (length & 0x7f) + (whole[start] << 7), start + 1
    end = start + length
    longer_process = bytes([kind, (length + 1) & 0x7f | 0x80, (length + 1) >> 7])
    longer_process += whole[start:end] + b"\x09"
    mode = b"\x04\x02\x00\x01"
    assert whole[end:].startswith(mode)
    journal.write_bytes(whole[:HEADER_SIZE] + longer_process + unknown_record + mode
                        + unknown_record + whole[end + len(mode):])
    assert subject.counts("allocations", journal)["Target.Item"] == 100_000
    journal.write_bytes(whole[:HEADER_SIZE - 1] + b"\x02" + whole[HEADER_SIZE:])
    assert "Update Tenure" in failure("report", "summary", journal)


def load_as_old_runtime():
    """Does what a runtime does that has none of the interfaces that the profiler needs."""
    pointer = ctypes.c_void_p

    def call(interface, slot, *arguments):
        methods = ctypes.cast(interface, ctypes.POINTER(ctypes.POINTER(pointer)))[0]
        return ctypes.CFUNCTYPE(ctypes.c_int, *[pointer] * (len(arguments) + 1))(methods[slot])(
            interface, *arguments)

    refuse = ctypes.CFUNCTYPE(ctypes.c_uint, pointer, pointer, pointer)(lambda *_: 0x80004002)
    runtime = ctypes.pointer(ctypes.pointer(refuse))
    factory, callback, unknown = pointer(), pointer(), bytes(16)
    ctypes.CDLL(str(subject.LIBRARY)).DllGetClassObject(unknown, unknown, ctypes.byref(factory))
    call(factory, 3, None, unknown, ctypes.byref(callback))
    assert call(callback, 3, runtime) < 0


def test_an_old_runtime_is_named_as_the_cause(journal):
    subject.run([sys.executable, "-c", "from profiler import test_journal as t; "
                 "t.load_as_old_runtime()"], output=journal)
    assert "older than .NET 8" in tenure("report", "summary", journal, status=1).stderr


def test_the_library_needs_only_libc_and_shows_two_symbols():
    def words(*command):
        return subprocess.check_output([*command, subject.LIBRARY], text=True).split()

    assert words("nm", "--dynamic", "--defined-only")[2::3] == [
        "DllGetClassObject", "tenure_control"]
    dynamic = words("readelf", "--dynamic")
    needed = {dynamic[at + 3] for at, word in enumerate(dynamic) if word == "(NEEDED)"}
    assert "[libc.so.6]" in needed
    assert needed <= {"[libc.so.6]", "[ld-linux-x86-64.so.2]", "[libpthread.so.0]"}
