; A keeper pushes boxes about a warehouse. A box cannot be pulled, so a wrong push can be final.
(define (domain sokoban)
  (:requirements :strips :typing)
  (:types cell direction)
  (:predicates (leads ?from - cell ?direction - direction ?to - cell)
               (keeper ?cell - cell)
               (box ?cell - cell)
               (vacant ?cell - cell))

  (:action walk
    :parameters (?direction - direction ?from ?to - cell)
    :precondition (and (keeper ?from) (leads ?from ?direction ?to) (vacant ?to))
    :effect (and (keeper ?to) (not (keeper ?from))))

  (:action push
    :parameters (?direction - direction ?keeper ?from ?to - cell)
    :precondition (and (keeper ?keeper) (box ?from) (vacant ?to)
                       (leads ?keeper ?direction ?from) (leads ?from ?direction ?to))
    :effect (and (keeper ?from) (box ?to) (vacant ?from)
                 (not (keeper ?keeper)) (not (box ?from)) (not (vacant ?to)))))
