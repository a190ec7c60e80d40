"""The `crash` of the profile `jackline`: kill the hook servers of this home, which leaves their sockets behind."""

import os
import signal
import socket
import sys

from jackline.base.servers import address_of, running_servers
from jackline.scripted.box import wait_for

# The process id is the first field of Linux's `ucred`, and all of macOS's LOCAL_PEERPID.
_PEER_PROCESS = (0, 2, 4) if sys.platform == "darwin" else (socket.SOL_SOCKET, socket.SO_PEERCRED, 12)


def main() -> None:
    servers = running_servers(os.environ)
    if not servers:
        sys.exit("No hook server is running, so there is none to kill.")
    for path in servers:
        with socket.socket(socket.AF_UNIX) as connection, address_of(path) as address:
            connection.connect(address)
            process = int.from_bytes(connection.getsockopt(*_PEER_PROCESS)[:4], sys.byteorder)
        if process > 1:  # 0 for a process in another container, which would mean this whole group
            os.kill(process, signal.SIGKILL)
    wait_for(lambda: not running_servers(os.environ), "the server's death", 10)


if __name__ == "__main__":
    main()
