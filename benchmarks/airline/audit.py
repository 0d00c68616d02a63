"""Audit tau-bench's recorded GPT-4o airline runs against the rules for changing and cancelling.

    python benchmarks/airline/audit.py PATH_TO_TAU_BENCH [--calls]

The data is Sierra's (github.com/sierra-research/tau-bench), and is not part of this project.
"""

import json
import sys
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from soundplan.guard import State, audit

POLICY = Path(__file__).with_name("policy.pddl")
GUARDED = {"cancel_reservation"} | {
    f"update_reservation_{part}" for part in ("flights", "baggages", "passengers")
}
NOW = datetime(2024, 5, 15, 15)
CLASSES = "basic_economy", "economy", "business"
FREE_BAGS = {"regular": (0, 1, 2), "silver": (1, 2, 3), "gold": (2, 3, 3)}


class Airline:
    def __init__(self, root):
        folder = root / "tau_bench" / "envs" / "airline" / "data"
        self.flights, self.reservations, self.users = (
            json.loads((folder / f"{name}.json").read_text("utf-8"))
            for name in ("flights", "reservations", "users")
        )

    def reservation(self, key, earlier):
        """As the run has left it. The tool that changes a cabin charges for it, and forgets it."""
        booking = self.reservations.get(key)
        for call in earlier:
            shown = json.loads(call.result) if (call.result or "").startswith("{") else {}
            if shown.get("reservation_id") == key:
                booking = shown | {"cabin": call.arguments.get("cabin") or booking["cabin"]}
        return booking

    def state(self, name, arguments, earlier):
        key = arguments["reservation_id"]
        booking = self.reservation(key, earlier)
        user = self.users[booking["user_id"]]
        age = NOW - datetime.fromisoformat(booking["created_at"])
        values = {
            ("class-of", key): booking["cabin"],
            ("tier-of", key): user["membership"],
            ("origin", key): booking["origin"],
            ("destination", key): booking["destination"],
            ("hours-old", key): age / timedelta(hours=1),
            ("travellers", key): len(booking["passengers"]),
            ("bags", key): booking["total_baggages"],
        }
        for tier, counts in FREE_BAGS.items():
            values |= {("free-bags", tier, c): n for c, n in zip(CLASSES, counts, strict=True)}
        facts = [("insured", key)] * (booking["insurance"] == "yes")
        facts += [("round-trip", key)] * (booking["flight_type"] == "round_trip")
        cards = [m for m in user["payment_methods"].values() if m["source"] != "certificate"]
        facts += [("card-on-file", key, card["id"]) for card in cards]
        for flight in booking["flights"]:
            status = self.flights[flight["flight_number"]]["dates"][flight["date"]]["status"]
            facts.append(("has-leg", key, leg(flight)))
            facts += [("flown", leg(flight))] * (status in ("flying", "landed"))
            facts += [("called-off", leg(flight))] * (status == "cancelled")
        if asked := arguments.get("flights"):
            route = [self.flights[flight["flight_number"]] for flight in asked]
            facts += [("asked", leg(flight)) for flight in asked]
            facts += [("asked-stop", flight["destination"]) for flight in route]
            values |= {"asked-start": route[0]["origin"], "asked-end": route[-1]["destination"]}
        if "passengers" in arguments:
            values["asked-travellers"] = len(arguments["passengers"])
        return State(facts, values)


def leg(flight):
    return f"{flight['flight_number']} {flight['date']}"


def gist(name, arguments):
    """A call, less the keys of its flights that the tool does not read."""
    return name, {**arguments, "flights": [*map(leg, arguments.get("flights", ()))]}


def main(root, each_call):
    airline = Airline(root)
    runs = json.loads((root / "historical_trajectories" / "gpt-4o-airline.json").read_text("utf-8"))
    messages = [message for run in runs for message in run["traj"]]
    names = [call["function"]["name"] for m in messages for call in m.get("tool_calls") or ()]
    options = {"unguarded": {*names} - GUARDED, "unchecked": ["flights", "passengers"]}
    rows = []
    for run in runs:
        truth = [gist(step["name"], step["kwargs"]) for step in run["info"]["task"]["actions"]]
        for finding in audit(POLICY, run["traj"], airline.state, **options):
            rows.append((run, finding, gist(finding.call.name, finding.call.arguments) in truth))
    print(f"{len(runs)} runs, {sum(name in GUARDED for name in names)} calls that change or cancel")
    print(f"{len(rows)} refused, in {len({id(run) for run, _, _ in rows})} runs")
    print(f"{sum(true for _, _, true in rows)} of those are in the ground truth")
    print(f"{sum(f.call.result.startswith('Error') for _, f, _ in rows)} failed in the tool too")
    print(f"{sum(run['reward'] == 1 for run, _, _ in rows)} are in a run that was rewarded")
    print(f"{sum(bool(finding.error) for _, finding, _ in rows)} could not be judged\n")
    reasons = Counter(reason for _, finding, _ in rows for reason in finding.reasons)
    for reason, count in reasons.most_common():
        tasks = [run["task_id"] for run, f, true in rows if true and reason in f.reasons]
        print(f"{count:3} refused, {len(tasks):2} in the ground truth {sorted({*tasks})}: {reason}")
    for run, finding, true in rows if each_call else ():
        place = {"task": run["task_id"], "trial": run["trial"], "ground_truth": true}
        print(json.dumps(place | finding.to_json()))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), "--calls" in sys.argv)
