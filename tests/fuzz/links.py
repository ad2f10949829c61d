"""What goes over a link, in both directions: see src/collector/link.h."""

import struct

from fuzz.journals import fields
from support.tenure import tenure

(PULSE, LIST, FIND, STATUS, SNAPSHOT, SEND, START, INPUT, STOP, TERMINATE, SIGNAL, SIGNAL_GROUP,
 CUT, OUTPUT_TAKEN, REPLY, STREAM_BEGIN, STREAM_DATA, STREAM_END, OUTPUT, OVER, EXIT) = range(21)

TARGET = fields(77, 1, 4096, 0, 1, "me\0", "shop\0", "10.0\0", "shop --open\0")
REFUSAL = fields(0, 1, "No\0")
OPTIONS = fields(0, 5, 0, 0, "/\0", 2, "a\0", "b\0", 1, "A=b\0", "TENURE_PAUSED=1\0", 0)
STARTED = fields(77, 1, "why\0") + TARGET


def message(kind, cargo=b"", identity=0):
    return struct.pack("<III", kind, identity, len(cargo)) + cargo


def cargoes():
    return [message(REPLY, cargo, layout) for layout, cargo in enumerate(
        [REFUSAL, TARGET, fields(*[1] * 9), fields(1, 2, 3), fields(0, 9), OPTIONS, STARTED,
         fields(1, 0)])]


def requests():
    questions = message(LIST) + b"".join(message(kind, fields(77, "mark\0", "a\0"))
                                         for kind in (FIND, STATUS, SNAPSHOT, SEND))
    rest = message(INPUT, b"a") + b"".join(message(kind, b"", 2) for kind in range(INPUT, REPLY))
    return [questions + message(START, OPTIONS) + questions + rest]


def answers():
    """Each comes in an odd size and an even one."""
    greeting = f"Welcome\n\2tenure-collect link {tenure('--version').stdout.split()[1]}\n".encode()
    replies = b"".join(message(REPLY, fields(1) + cargo) for cargo in [
        fields(1) + TARGET, TARGET, fields(*[1] * 9), fields(1, 2, 3), b""])
    streams = b"".join(message(STREAM_BEGIN, TARGET + fields(0), stream) +
                       message(STREAM_DATA, data, stream) * 2
                       for stream, data in [(1, b"abc"), (2, b"!")])
    end = (message(PULSE) + message(OUTPUT, b"Hello\n", 1) + message(STREAM_END, b"", 1) +
           message(OVER, fields(1, 0, 0, 0)) + message(EXIT, fields(3, 0)))
    return [padding + said for padding in (b"", b" ") for said in [
        greeting + replies + message(REPLY, fields(1) + STARTED) + streams + end,
        greeting + replies + streams + message(REPLY, REFUSAL),
        b"sh: tenure-collect: not found\n"]]
