"""Samples as objects, with the registers of Intel's PEBS records where the raw data is one."""
import struct

EVTYPE_GENERIC, EVTYPE_PEBS, EVTYPE_PEBS_LL, EVTYPE_IBS = range(4)

# Only its size tells what raw data holds.
_PEBS_SIZE, _LATENCY_SIZE = 144, 176


def _set_words(event: object, names: str, data: bytes, offset: int) -> None:
    vars(event).update(zip(names.split(), struct.unpack_from(f"{len(names.split())}Q", data, offset)))


class PerfEvent:
    event_num = 0

    def __init__(self, name: str, comm: str, dso: str, symbol: str, raw_buf: bytes,
                 ev_type: int = EVTYPE_GENERIC) -> None:
        self.name, self.comm, self.dso, self.symbol = name, comm, dso, symbol
        self.raw_buf, self.ev_type = raw_buf, ev_type
        PerfEvent.event_num += 1

    def show(self) -> None:
        print(f"PMU event: name={self.name:>12}, symbol={self.symbol:>24}, comm={self.comm:>8}, dso={self.dso:>12}")


class PebsEvent(PerfEvent):
    pebs_num = 0

    def __init__(self, name: str, comm: str, dso: str, symbol: str, raw_buf: bytes, ev_type: int = EVTYPE_PEBS) -> None:
        super().__init__(name, comm, dso, symbol, raw_buf, ev_type)
        _set_words(self, "flags ip ax bx cx dx si di bp sp", raw_buf, 0)
        PebsEvent.pebs_num += 1


class PebsNHM(PebsEvent):
    """A record with a load's address (dla), source (dse) and latency in cycles (lat)."""
    pebs_nhm_num = 0

    def __init__(self, name: str, comm: str, dso: str, symbol: str, raw_buf: bytes,
                 ev_type: int = EVTYPE_PEBS_LL) -> None:
        super().__init__(name, comm, dso, symbol, raw_buf, ev_type)
        _set_words(self, "status dla dse lat", raw_buf, _PEBS_SIZE)
        PebsNHM.pebs_nhm_num += 1


def create_event(name: str, comm: str, dso: str, symbol: str, raw_buf: bytes) -> PerfEvent:
    kind = {_PEBS_SIZE: PebsEvent, _LATENCY_SIZE: PebsNHM}.get(len(raw_buf), PerfEvent)
    return kind(name, comm, dso, symbol, raw_buf)
