; Blocksworld in other words, with one slip: a block can be stacked on itself.
(define (domain blocks)
  (:requirements :strips :negative-preconditions)
  (:predicates (supports ?y ?x) (down ?x) (covered ?x) (held ?x) (busy))

  (:action pick_up
    :parameters (?x)
    :precondition (and (down ?x) (not (covered ?x)) (not (busy)))
    :effect (and (held ?x) (busy) (not (down ?x))))

  (:action put_down
    :parameters (?x)
    :precondition (held ?x)
    :effect (and (down ?x) (not (held ?x)) (not (busy))))

  (:action stack
    :parameters (?x ?y)
    :precondition (and (held ?x) (not (covered ?y)))
    :effect (and (supports ?y ?x) (covered ?y) (not (held ?x)) (not (busy))))

  (:action unstack
    :parameters (?x ?y)
    :precondition (and (supports ?y ?x) (not (covered ?x)) (not (busy)))
    :effect (and (held ?x) (busy) (not (supports ?y ?x)) (not (covered ?y)))))
