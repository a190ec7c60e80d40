"""Leaving this process, and all that it starts, with no network but a loopback of its own."""

import ctypes
import fcntl
import os
import socket
import struct
import sys

_NEW_USER, _NEW_NETWORK = 0x10000000, 0x40000000
_SET_FLAGS, _UP_LOOPBACK_RUNNING = 0x8914, 0x1 | 0x8 | 0x40


def keep_to_loopback() -> bool:
    """False where the system has no namespaces for this user. Call it before any thread starts."""
    if sys.platform != "linux":
        return False
    # A namespace cannot be left again, and some systems allow the first steps only: rehearse in a child.
    if (child := os.fork()) == 0:
        status = 1
        try:
            _enter()
            status = 0
        finally:
            os._exit(status)
    if os.waitpid(child, 0)[1]:
        return False
    _enter()
    return True


def _enter() -> None:
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None, use_errno=True).unshare(_NEW_NETWORK | (_NEW_USER if user else 0)):
        raise OSError(ctypes.get_errno(), "Cannot make a network namespace")
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP_LOOPBACK_RUNNING))
