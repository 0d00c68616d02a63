"""The option `--price`, which `eval` and `grade` share."""

from collections.abc import Sequence

import click

from soundplan.models.prices import Price, checked_price
from soundplan.models.protocol import EVERY_MODEL
from soundplan.pddl.errors import InputError

price_option = click.option(
    "--price",
    "prices",
    multiple=True,
    metavar="[NAME=]IN,OUT[,CACHED[,WRITTEN]]",
    help="Dollars for a million tokens, where the list price is unknown or is not yours. "
    "With NAME, of that model only.",
)


def price_for(prices: Sequence[str], model: str) -> Price | None:
    """The model's own price among the values of `--price`, or else the one for all models."""
    given = prices_by_name(prices)
    return given.get(model, given.get(EVERY_MODEL))


def prices_by_name(prices: Sequence[str]) -> dict[str, Price]:
    """The name of the price for all models is empty."""
    given: dict[str, Price] = {}
    for text in prices:
        name, _, amounts = text.rpartition("=")
        if name in given:
            raise click.BadParameter(f"{name or 'every model'} has two", param_hint="--price")
        try:
            given[name] = checked_price(amounts.replace("$", "").split(","))
        except InputError as error:
            raise click.BadParameter(str(error), param_hint="--price") from None
    return given
