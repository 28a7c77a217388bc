"""Server-sent events."""

from collections.abc import Iterator


class EventParser:
    """Reads bytes, because httpx also ends a line at characters such as U+2028, which metadata may hold."""

    def __init__(self) -> None:
        self._rest = b""
        self._name = ""
        self._data = ""

    def feed(self, chunk: bytes) -> Iterator[tuple[str, str]]:
        """Gives the name and data of each event that the chunk completes."""
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        for line in lines:
            match line.removesuffix(b"\r").decode().partition(":"):
                case "event", _, name:
                    self._name = name.strip()
                case "data", _, data:
                    self._data += data + "\n"
                case "", "", "":
                    if self._name:
                        yield self._name, self._data
                    self._name = self._data = ""
