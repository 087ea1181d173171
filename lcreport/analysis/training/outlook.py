"""What the forecast says of a run: where an unfinished one will end, and what twice the steps would buy."""

from msgspec.structs import replace

from lcreport.core.training import IterationReading


def with_outlook(reading: IterationReading) -> IterationReading:
    if reading.is_unfinished and reading.target_status in ("missed", "too_close"):
        return replace(reading, target_status="open")
    return reading
