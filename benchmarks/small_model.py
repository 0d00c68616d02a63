"""How often a model solves the Sussman anomaly under a schema, beside random legal choices.

Usage: python benchmarks/small_model.py MODEL BASE_URL [TRIES [STRATEGY [CALLS]]]
"""

import json
import sys
from random import Random
from statistics import median

from jsonschema import Draft202012Validator

from soundplan import Budget, solve
from soundplan.domains import builtin_task
from soundplan.modulo import Endpoint
from soundplan.modulo.strategies.structured import data_of

RANDOM_TRIES = 200


def by_chance(seed):
    """A model that reads nothing, and makes each choice that the schema leaves it at random."""
    rng = Random(seed)

    def model(messages, response_format=None):
        if response_format is None:  # a lesson is asked for
            return ""
        schema = response_format["json_schema"]["schema"]

        def draw(part):
            match part:
                case {"$ref": path}:
                    return draw(schema["$defs"][path.rpartition("/")[2]])
                case {"anyOf": variants}:
                    return draw(rng.choice(variants))
                case {"enum": values}:
                    return rng.choice(values)
                case {"properties": properties}:
                    return {name: draw(value) for name, value in properties.items()}
                case {"items": item}:
                    length = rng.randint(part.get("minItems", 0), 10)
                    return [draw(item) for _ in range(length)]
            return {"string": "", "number": 1, "null": None}[part["type"]]

        return json.dumps(draw(schema))

    return model


def attempt(model, strategy, calls):
    task, budget = builtin_task("blocksworld", "sussman"), Budget(calls=calls)
    options = {"hints": True, "output": "json", "branches": 1}
    return solve(task, model, strategy=strategy, budget=budget, **options)


def main(name, url, tries=10, strategy="depth-first", calls=30):
    well_formed = []

    def real_try(seed):
        endpoint = Endpoint(name, url, params={"seed": seed})

        def model(messages, **fields):
            reply = endpoint(messages, **fields)
            if fields:
                schema = fields["response_format"]["json_schema"]["schema"]
                well_formed.append(Draft202012Validator(schema).is_valid(data_of(reply)))
            return reply

        result = attempt(model, strategy, int(calls))
        print(f"seed {seed}: {result.outcome} after {result.used.calls} calls", flush=True)
        return result

    summarise("random", [attempt(by_chance(n), strategy, int(calls)) for n in range(RANDOM_TRIES)])
    summarise(name, [real_try(seed) for seed in range(int(tries))])
    print(f"{sum(well_formed)} of {len(well_formed)} replies keep to their schema")


def summarise(name, results):
    calls = [result.used.calls for result in results if result.solved]
    cost = f", in a median of {median(calls):g} calls" if calls else ""
    print(f"{name}: {len(calls)} of {len(results)} solved{cost}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
