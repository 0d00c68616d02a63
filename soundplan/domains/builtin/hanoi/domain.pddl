; Discs move one at a time between three pegs, and never rest on a smaller disc.
(define (domain hanoi)
  (:requirements :strips :typing)
  (:types support - object
          peg disc - support)
  (:predicates (fits ?disc - disc ?support - support)
               (on ?disc - disc ?support - support)
               (clear ?support - support))

  (:action move
    :parameters (?disc - disc ?from ?to - support)
    :precondition (and (on ?disc ?from) (clear ?disc) (clear ?to) (fits ?disc ?to))
    :effect (and (on ?disc ?to) (clear ?from) (not (on ?disc ?from)) (not (clear ?to)))))
