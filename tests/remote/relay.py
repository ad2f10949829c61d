"""A transport that can be cut: runs a command, and carries its input and output.

SIGUSR1 makes it fall silent, as a link does when the network goes.
"""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

far = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                       start_new_session=True)
signal.signal(signal.SIGUSR1, lambda *_: signal.pause())
Path("relay.pids").write_text(f"{os.getpid()} {far.pid}")
routes = {0: far.stdin, far.stdout.fileno(): sys.stdout.buffer}
while True:
    for source in select.select(list(routes), [], [])[0]:
        if not (data := os.read(source, 4001)):
            sys.exit()
        routes[source].write(data)
        routes[source].flush()
