"""A policy and its data, for the tests of the guard."""

from decimal import Decimal

from soundplan.guard import Guard, State

POLICY = """(define (domain shop) (:requirements :adl :fluents :derived-predicates)
  (:types order user)
  (:predicates (paid ?o - order) (disputed ?o - order ?u - user) (is-large))
  (:functions (balance ?o - order) (amount) (daily-limit))
  (:derived (is-large) (> (amount) (daily-limit)))
  (:action refund :parameters (?order - order)
    :precondition (and
      ; Only a paid order
      ;; can be refunded.
      (paid ?order)
      (> (amount) 0)  ; this is about the line that it is on
      ; A refund cannot be more than what is left.
      (<= (amount) (balance ?order))
      ; A large refund needs a person.
      (not (is-large))
      (forall (?u - user) (and
        ; A disputed order cannot be refunded.
        (not (disputed ?order ?u)))))
    :effect (decrease (balance ?order) (amount))))"""
TOO_MUCH = "A refund cannot be more than what is left."


class Shop:
    def __init__(self, order="#W 1", balance=Decimal("99.99")):
        self.facts = [("paid", order)]
        self.values = {("balance", order): balance, "daily_limit": 500}

    def state(self, name=None, arguments=None):
        return State(self.facts, self.values)

    def guard(self, **options):
        return Guard(POLICY, state=self.state, **options)
