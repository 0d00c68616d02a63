"""A deployment runbook whose backup fails, so that the table is not dropped until one succeeds.

The "model" is a script. To use a real one, pass `soundplan.modulo.Endpoint(name)` in its place.
"""

from pydantic import BaseModel

from soundplan.execution import Tool, answer_with_tools

FIRST = """\
#E1 = backup(table="orders", disk="local")
#E2 = drop[orders]
"""
SECOND = """\
#E3 = backup(table="orders", disk="remote")
#E4 = drop[orders]
#E5 = announce[orders is gone; its backup is #E3.path] after #E4
"""


class Backup(BaseModel):
    path: str
    rows: int


def backup(table: str, disk: str) -> Backup:
    """Copy a table to a disk."""
    if disk == "local":
        raise OSError("no space left on device")
    return Backup(path=f"{disk}:/{table}.dump", rows=1200)


def drop(table: str) -> str:
    """Delete a table for good."""
    return f"dropped {table}"


def announce(text: str) -> str:
    """Tell the team."""
    return text


def main() -> None:
    replies = iter([FIRST, SECOND, "The table is backed up and dropped."])
    result = answer_with_tools(
        "Back up the table orders, and drop it.",
        lambda messages: next(replies),
        [backup, Tool(drop, irreversible=True), announce],
        confirm=lambda tool, arguments: arguments["table"] == "orders",
    )
    for record in (record for run in result.runs for record in run.records):
        call, outcome = record.step, record.reason or record.value
        print(f"{call.name} {call.tool} {record.status}: {outcome}")
    print(result.text)


if __name__ == "__main__":
    main()
