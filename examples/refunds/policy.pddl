(define (domain refunds)
  (:requirements :typing :numeric-fluents)
  (:types order)
  (:predicates (paid ?order - order))
  (:functions (balance ?order - order) (amount))

  (:action refund
    :parameters (?order - order)
    :precondition (and
      ; Only a paid order can be refunded.
      (paid ?order)
      ; A refund must be more than nothing.
      (> (amount) 0)
      ; A refund cannot be more than what is left of the order.
      (<= (amount) (balance ?order)))
    :effect (decrease (balance ?order) (amount))))
